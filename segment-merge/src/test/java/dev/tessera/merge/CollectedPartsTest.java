package dev.tessera.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.core.model.Lifecycle;
import dev.tessera.core.segment.Part;
import dev.tessera.core.timeline.Origin;
import dev.tessera.core.timeline.PartRef;
import dev.tessera.core.timeline.Portion;
import dev.tessera.merge.Installation.Event;
import dev.tessera.store.part.PartStore;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CollectedPartsTest {
    @Test
    void aServerThatDoesNotCollectLetsGoOfReplacedParts(@TempDir Path folder) {
        try (Installation server = new Installation(folder, Lifecycle.DEFAULT)) {
            Portion portion = Portion.unpublished(Installation.days(1, 2), Origin.STREAM, 1, Map.of());
            server.catalog.commit(server.write(portion, List.of(new Event(1, 1, 1, 1)), false));
            PartStore elsewhere = new PartStore(server.catalog, server.store);
            PartRef delta = server.cube().timeline().segments().get(0).parts().get(0);
            Part opened = elsewhere.open(delta);
            elsewhere.forgetUnreferenced();
            assertThat(elsewhere.open(delta)).isSameAs(opened);

            server.merger.sealAll(server.cubeId);
            server.collector.collectNow();
            elsewhere.forgetUnreferenced();

            assertThatThrownBy(() -> elsewhere.open(delta)).hasMessageContaining("no such file");
        }
    }
}
