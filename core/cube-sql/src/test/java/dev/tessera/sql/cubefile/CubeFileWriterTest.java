package dev.tessera.sql.cubefile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.core.yaml.CubeFileWriter;
import dev.tessera.core.yaml.Quoting;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.yaml.snakeyaml.Yaml;

/** It lives beside the reader, whose YAML parser is the judge. */
class CubeFileWriterTest {
    private static final List<String> PIECES = List.of(
            "a", "no", "null", "~", "12", "SUM(a)", "é😀", " ", "\n", "\t", "\r", "\u0001", "\u0085", "\u2028", "'",
            "\"", "\\", "$", "#", ":", ",", "?", "-", "---", "[", "]", "{", "}", "&", "*", "!", "|", ">", "%", "@",
            "`");

    @ParameterizedTest
    @EnumSource
    void anyTextReadsBackInEveryPlace(Quoting quoting) {
        Random random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            String text = random.ints(random.nextInt(5), 0, PIECES.size())
                    .mapToObj(PIECES::get)
                    .collect(Collectors.joining());
            Map<String, Object> inline = Map.of(text, List.of(text));
            Map<String, Object> block = Map.of(
                    text,
                    text,
                    "long",
                    List.of(Collections.nCopies(50, text), Map.of(text, "x".repeat(99), "k", inline)));
            CubeFileWriter yaml = new CubeFileWriter(quoting);
            yaml.wrappedComment("- ", text);
            yaml.entry(0, "inline", inline, text);
            yaml.list("rows", text, List.of(new CubeFileWriter.Row(List.of(text, text), text)));
            yaml.entries(Map.of("block", block));

            assertThat(new Yaml().<Object>load(yaml.toString()))
                    .as("%s", yaml)
                    .isEqualTo(Map.of("inline", inline, "rows", List.of(text, text), "block", block));
        }
    }
}
