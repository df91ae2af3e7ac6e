package dev.tessera.coordinator.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class MergeSchedulerTest {
    @Test
    @Timeout(120)
    void aMergeThatWaitsOnFlinkHoldsUpNoOtherAndIsNotBegunTwice() {
        Set<String> onFlink = ConcurrentHashMap.newKeySet();
        List<String> begun = new CopyOnWriteArrayList<>();
        CompletableFuture<Boolean> givenUp = new CompletableFuture<>();
        Consumer<String> merge = cube -> {
            begun.add(cube);
            if (cube.equals("large")) {
                onFlink.add(cube);
                givenUp.join();
                throw new TesseraException(ErrorCode.UNAVAILABLE, "No slots");
            }
        };
        try (MergeScheduler scheduler = new MergeScheduler(merge, onFlink::contains)) {
            List.of("large", "small", "large", "small").forEach(scheduler::merge);
            assertThat(begun).containsExactly("large", "small", "small");

            onFlink.clear();
            givenUp.complete(true);
            assertThatThrownBy(() -> scheduler.merge("large")).hasMessage("No slots");
        }
    }
}
