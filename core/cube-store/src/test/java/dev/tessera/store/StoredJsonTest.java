package dev.tessera.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tessera.core.TesseraException;
import java.math.BigDecimal;
import org.junit.jupiter.api.Test;

class StoredJsonTest {
    private final StoredJson json = new Json().stored();

    private record Named(@JsonProperty("stored_as") BigDecimal renamed) {}

    private record Unnamed(int count) {}

    @Test
    void aRowStatesItsVersionAndKeepsItsDigits() {
        Named row = new Named(new BigDecimal("1.50"));
        assertThat(json.text(row)).isEqualTo("{\"format_version\":2,\"stored_as\":1.50}");
        assertThat(json.read(json.text(row), Named.class)).isEqualTo(row);
    }

    @Test
    void theFirstVersionAndAddedKeysAreRead() {
        assertThat(json.read("{\"stored_as\":1}", Named.class).renamed()).isOne();
        assertThat(json.read("{\"format_version\":2,\"stored_as\":1,\"added\":true}", Named.class)
                        .renamed())
                .isOne();
    }

    @Test
    void aLaterVersionIsRefused() {
        assertThatThrownBy(() -> json.read("{\"format_version\":3}", Named.class))
                .isInstanceOf(TesseraException.class)
                .hasMessageContaining("later release");
    }

    @Test
    void aComponentWithoutAKeyIsNotStored() {
        assertThatThrownBy(() -> json.text(new Unnamed(1))).hasMessageContaining("@JsonProperty");
    }
}
