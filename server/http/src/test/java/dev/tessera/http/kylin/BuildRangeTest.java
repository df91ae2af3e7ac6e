package dev.tessera.http.kylin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.core.model.CubeModel;
import dev.tessera.core.model.TimeRange;
import dev.tessera.sql.cubefile.CubeFile;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class BuildRangeTest {
    private static final OptionalLong BUILT_TO_MARCH_3 = OptionalLong.of(march(3) * 1000);

    private final CubeModel daily = model("time: {column: ts, segment: day}");

    @Test
    void aStartOfZeroIsTheEndOfTheLastSegment() {
        assertThat(BuildRange.of(daily, 0, march(5), BUILT_TO_MARCH_3)).hasToString("2024-03-03 to 2024-03-05");
        assertThat(BuildRange.of(daily, 0, Long.MAX_VALUE, BUILT_TO_MARCH_3)).hasToString("2024-03-03 to the end");
        assertThat(BuildRange.of(daily, 0, march(5), OptionalLong.empty())).hasToString("the start to 2024-03-05");
        assertThat(BuildRange.of(daily, march(1), march(2), BUILT_TO_MARCH_3)).hasToString("2024-03-01 to 2024-03-02");
        assertThatThrownBy(() -> BuildRange.of(daily, 0, march(3), BUILT_TO_MARCH_3))
                .hasMessageContainingAll("2024-03-03", "REFRESH");
    }

    @Test
    void aCubeWithoutTimeIsAlwaysBuiltWhole() {
        assertThat(BuildRange.of(model(""), 0, march(5), OptionalLong.of(Long.MAX_VALUE)))
                .isEqualTo(TimeRange.ALL);
    }

    private static CubeModel model(String time) {
        String file = "{name: c, tables: {t: {columns: {ts: timestamp}, batch: {files: a.csv}}}, " + time + "}";
        return CubeFile.read(file, "cube.yaml", Path.of("/"), source -> List.of());
    }

    private static long march(int day) {
        return Instant.parse("2024-03-0" + day + "T00:00:00Z").toEpochMilli();
    }
}
