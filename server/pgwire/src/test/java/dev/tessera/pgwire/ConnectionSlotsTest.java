package dev.tessera.pgwire;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ConnectionSlotsTest {
    @Test
    void aProjectLeavesRoomForOthersAndAllLeaveRoomForTheAdmin() {
        ConnectionSlots slots = new ConnectionSlots(50);
        IntStream.range(0, 25).forEach(slot -> slots.take("shop"));
        assertThatThrownBy(() -> slots.take("shop")).hasMessageContaining("shop has its limit of 25");
        slots.release("shop");
        slots.take("shop");

        IntStream.range(0, 24).forEach(slot -> slots.take("bank"));
        assertThatThrownBy(() -> slots.take("bank")).hasMessageContaining("limit of 50");
        slots.take(null);
        assertThatThrownBy(() -> slots.take(null)).hasMessageContaining("limit of 50");
    }
}
