package dev.tessera.ingest.convert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.core.column.DataType;
import dev.tessera.core.column.Values;
import dev.tessera.core.column.VectorBuilder;
import dev.tessera.ingest.Tables;
import dev.tessera.ingest.row.SourceColumn;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextConverterTest {
    private static final ZoneId SAO_PAULO = ZoneId.of("America/Sao_Paulo");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bigint | -9223372036854775808 | -9223372036854775808
            bigint | ' +12 ' | 12
            bigint | 12.0 | 12
            bigint | 1.5e3 | 1500
            bigint | 0e999999999 | 0
            decimal(5,2) | 1.005 | 1.01
            decimal(5,2) | -.5 | -0.50
            decimal(5,2) | 1e-999999999 | 0.00
            decimal(38,2) | 123456789012345678901234567890123456.78 | 123456789012345678901234567890123456.78
            decimal(38,30) | -7 | -7.000000000000000000000000000000
            double | 1e-3 | 0.001
            double | -Infinity | -Infinity
            boolean | TRUE | true
            boolean | 0 | false
            date | 2024/3/1 | 2024-03-01
            date | 2024-03-01T01:00:00Z | 2024-02-29
            timestamp | 2024-03-01 | 2024-03-01 00:00:00
            timestamp | 2024-03-01 9:05 | 2024-03-01 09:05:00
            timestamp | 2024-03-01T10:00:00.123456789 | 2024-03-01 10:00:00.123456
            timestamp | 2024-03-01 10:00:00 +0530 | 2024-03-01 01:30:00
            timestamp | 2024-03-01 10:00:00+00 | 2024-03-01 07:00:00
            timestamp | 2024-03-01 10:00:00 UTC | 2024-03-01 07:00:00
            timestamp | 2017-10-15T03:00:00Z | 2017-10-15 01:00:00
            timestamp epoch_seconds | 1709287200.25 | 2024-03-01 07:00:00.25
            timestamp epoch_millis | -1 | 1969-12-31 20:59:59.999
            timestamp dd/MM/yyyy h:mm a | 01/03/2024 1:05 pm | 2024-03-01 13:05:00
            timestamp dd/MMM/yyyy:HH:mm:ss Z | 01/Mar/2024:10:00:00 +0000 | 2024-03-01 07:00:00
            timestamp yyyyMMddHH | 2024030107 | 2024-03-01 07:00:00
            date yyyy-MM | 2024-03 | 2024-03-01
            timestamp d/M/yyyy[ H:mm]  | 1/3/2024                 | 2024-03-01 00:00:00
            decimal(9,2) decimal_point | ($1,234.5)               | -1234.50
            decimal(9,2) decimal_point | 1,23,456.78              | 123456.78
            decimal(9,2) decimal_comma | −1 234,5 €               | -1234.50
            bigint decimal_comma       | 3.000-                   | -3000
            double decimal_comma       | 1,5e3                    | 1500.0
            """)
    void readsText(String type, String text, String value) {
        assertThat(convert(type, text)).isEqualTo(value);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bigint | 9223372036854775808 | out of range
            bigint | 1e999999999 | out of range
            bigint | 1.5 | fraction
            bigint | 12x | ''
            bigint | - | ''
            int | 2147483648 | bigint
            decimal(5,2) | 999.995 | out of range
            decimal(5,2) | 1,5 | decimal_comma
            double | 1e999 | out of range
            double | 1d | ''
            boolean | maybe | ''
            bigint                     | NA                  | `nulls`
            double decimal_point       | 1,5                 | -1,234.5
            double decimal_comma       | 1.5                 | -1.234,5
            double decimal_comma       | 0.125               | -1.234,5
            double decimal_point       | (-5)                | -1,234.5
            double decimal_point       | $                   | -1,234.5
            date | 2023-02-29 | no such day
            date | 0000-01-01 | year
            timestamp | 01/02/2024 10:00 | `format`
            timestamp | 1709287200 | epoch_seconds
            timestamp | 2024-03-01 24:00 | no such time
            timestamp epoch_seconds | 1709287200000 | out of range
            timestamp dd/MM/yyyy | 31/04/2024 | dd/MM/yyyy
            timestamp yyyy-MM-dd hh:mm | 2024-03-01 10:00 | HH the hour
            """)
    void refusesTextThatDoesNotFit(String type, String text, String hint) {
        assertThatThrownBy(() -> convert(type, text))
                .isInstanceOf(BadValue.class)
                .hasMessageContaining(hint);
    }

    @Test
    void instantsAgreeWithJavaTimeInEveryZone() {
        Random random = new Random(1);
        for (String id : new TreeSet<>(ZoneId.getAvailableZoneIds())) {
            ZoneId zone = ZoneId.of(id);
            TextConverter converter = new TextConverter(
                    Tables.projection(zone, "c timestamp").columns().get(0), zone);
            Instant instant = Instant.ofEpochSecond(random.nextLong(-2_000_000_000L, 4_000_000_000L));
            for (int i = 0; i < 50; i++) {
                instant = instant.plusMillis(random.nextLong(-9_000_000_000L, 9_000_000_000L));
                OffsetDateTime time = instant.atOffset(ZoneOffset.ofTotalSeconds(900 * random.nextInt(-48, 56)));
                VectorBuilder out = new VectorBuilder(DataType.TIMESTAMP, 1);
                converter.append(DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time), out);
                assertThat(out.build().value(0)).isEqualTo(LocalDateTime.ofInstant(instant, zone));
            }
        }
    }

    private static String convert(String type, String text) {
        SourceColumn column =
                Tables.projection(SAO_PAULO, "c " + type).columns().get(0);
        VectorBuilder out = new VectorBuilder(column.type(), 1);
        new TextConverter(column, SAO_PAULO).append(text, out);
        return Values.text(out.build().value(0));
    }
}
