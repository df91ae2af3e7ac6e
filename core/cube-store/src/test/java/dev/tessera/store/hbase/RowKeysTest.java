package dev.tessera.store.hbase;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class RowKeysTest {
    @Test
    void rowsLieWhereVersion1PutThem() {
        HexFormat hex = HexFormat.of();
        assertThat(hex.formatHex(new RowKeys("a/b").row(0))).isEqualTo("9ba7612f620000000000");
        assertThat(hex.formatHex(new RowKeys("a/b").row(1025))).isEqualTo("39de612f620000000401");
        assertThat(RowKeys.lengthIn(hex.parseHex("010000000000010001"))).isEqualTo(65_537);
        assertThat(RowKeys.cellCount(65_537)).isEqualTo(2);
    }
}
