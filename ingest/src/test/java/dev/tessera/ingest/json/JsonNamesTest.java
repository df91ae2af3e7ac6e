package dev.tessera.ingest.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Collections2;
import dev.tessera.core.column.DataType;
import dev.tessera.core.model.Table;
import dev.tessera.ingest.Reading;
import dev.tessera.ingest.row.Projection;
import dev.tessera.ingest.row.RejectReason;
import dev.tessera.ingest.row.SourceColumn;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonNamesTest {
    /** Each record is read with its members in every order, by the shortcut and by the parser. */
    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '`', textBlock = """
            s                       # "s":1 ; "S":2                             # 1
            S                       # "s":1 ; "S":2                             # 2
            s                       # "s":null ; "S":2                          # NULL
            s                       # "s":1 ; "S":"BUY"                         # 1
            s                       # "s":1 ; "S":{"x":[]}                      # 1
            s                       # "s":"x" ; "S":2                           # 'x' is not a valid int
            s                       # "S":2                                     # 2
            s S                     # "s":1 ; "S":2                             # 1|2
            s S                     # "S":2                                     # NULL|2
            s S.x                   # "S":{"x":2}                               # NULL|2
            ab                      # "Ab":1 ; "AB":2                           # c0 is ambiguous
            ab                      # "Ab":1 ; "AB":2 ; "ab":3                  # 3
            ab AB                   # "Ab":1 ; "AB":2                           # 1|2
            k.v                     # "k":{"V":2,"v":1} ; "K":{"v":3}           # 1
            k.v                     # "k":{"V":1} ; "K":{"v":2}                 # 1
            k.v                     # "k":{} ; "K":{"v":2}                      # NULL
            k.v K.w                 # "k":{"v":1,"w":2}                         # 1|2
            a.b                     # "a.b":1 ; "a":{"b":2}                     # 2
            a.b                     # "a.b":1 ; "a":{"c":2}                     # 1
            a.b.c a.b.d             # "a":{"b.c":1} ; "a.b":{"d":2}             # 1|2
            a[0].n a[1].n a[2].n    # "a":[{"n":1},{"m":0,"N":2}]               # 1|2|NULL
            a[1][0] a.0.1           # "a":[[1,2],[3]]                           # 3|2
            a[0].s a[0].S           # "a":[{"S":1}]                             # NULL|1
            a[0].n                  # "a":[]                                    # NULL
            a[0].n                  # "a[0].n":1                                # 1
            a[0]                    # "a[0]":1 ; "a":[2]                        # 1
            a[0]                    # "a":[[1]]                                 # it is an array
            $.a.b a['b'] a/b /a/b   # "a":{"b":1}                               # 1|1|1|1
            $['a'][0]["b.c"]        # "a":[{"b.c":1}]                           # 1
            a/b                     # "a/b":1 ; "a":{"b":2}                     # 1
            $.id                    # "$":{"id":1} ; "id":2                     # 1
            $.id                    # "$":{} ; "id":2                           # NULL
            """)
    void aColumnReadsTheFieldThatMatchesItBest(String paths, String members, String expected) {
        JsonDecoder decoder = new JsonDecoder(projection(paths));
        int records = 0;
        for (List<String> order : Collections2.permutations(Splitter.on(" ; ").splitToList(members))) {
            // The shortcut declines a new name with an escape.
            for (String end : List.of("}", ",\"\\t" + records++ + "\":0}")) {
                String record = "{" + String.join(",", order) + end;
                RejectReason reason = decoder.add(record.getBytes(UTF_8));
                if (reason == null) {
                    assertThat(Reading.rows(decoder.take())).as(record).containsExactly(expected);
                } else {
                    assertThat(reason.text()).as(record).contains(expected);
                    assertThat(expected).as(reason.text()).contains(" ");
                }
            }
        }
    }

    @Test
    void aColumnThatIsNotReadStillOwnsItsField() {
        Projection both = projection("s S");
        JsonDecoder decoder =
                new JsonDecoder(new Projection(both.columns().subList(0, 1), both.declared(), -1, ZoneOffset.UTC));
        assertThat(decoder.add("{\"S\": 1}".getBytes(UTF_8))).isNull();
        assertThat(Reading.rows(decoder.take())).containsExactly("NULL");
    }

    @Test
    void tellsWhichFieldsNoRecordHasHad() {
        JsonDecoder decoder = new JsonDecoder(projection("a b items.sku"));
        assertThat(decoder.fieldsSeen()).isEmpty();
        assertThat(decoder.add("{\"a\": 1, \"items\": [{\"sku\": 1}]}".getBytes(UTF_8)))
                .isNull();
        assertThat(decoder.add("{\"b\": null}".getBytes(UTF_8))).isNull();
        assertThat(decoder.fieldsSeen())
                .isEqualTo(Map.of("a (column c0)", true, "b (column c1)", true, "items.sku (column c2)", false));
    }

    @Test
    void moreSpellingsThanAreRememberedAreStillRead() {
        JsonDecoder decoder = new JsonDecoder(projection("abcdefghijk.v"));
        for (int bits = 0; bits < 4096; bits++) {
            StringBuilder key = new StringBuilder();
            for (int letter = 0; letter < 11; letter++) {
                key.append((char) (((bits >> letter & 1) == 0 ? 'a' : 'A') + letter));
            }
            assertThat(decoder.add(("{\"" + key + "\": {\"v\": 1}}").getBytes(UTF_8)))
                    .isNull();
        }
        assertThat(Reading.rows(decoder.take())).hasSize(4096).containsOnly("1");
    }

    private static Projection projection(String paths) {
        List<SourceColumn> columns = new ArrayList<>();
        for (String path : Splitter.on(' ').split(paths)) {
            columns.add(new SourceColumn(
                    "c" + columns.size(),
                    DataType.INT,
                    new Table.Mapping(Splitter.on('.').splitToList(path), null, 1)));
        }
        return new Projection(columns, columns, -1, ZoneOffset.UTC);
    }
}
