package dev.tessera.pgwire;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ConnectionSlotsTest {
    @Test
    void aProjectLeavesRoomForOthersAndAllLeaveRoomForTheAdmin() {
        ConnectionSlots seats = new ConnectionSlots(50);
        IntStream.range(0, 25).forEach(seat -> seats.take("shop"));
        assertThatThrownBy(() -> seats.take("shop")).hasMessageContaining("shop has its limit of 25");
        seats.release("shop");
        seats.take("shop");

        IntStream.range(0, 24).forEach(seat -> seats.take("bank"));
        assertThatThrownBy(() -> seats.take("bank")).hasMessageContaining("limit of 50");
        seats.take(null);
        assertThatThrownBy(() -> seats.take(null)).hasMessageContaining("limit of 50");
    }
}
