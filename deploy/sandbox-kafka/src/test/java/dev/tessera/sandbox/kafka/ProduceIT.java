package dev.tessera.sandbox.kafka;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.cli.Program;
import dev.tessera.sandbox.Loopback;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProduceIT {
    @TempDir
    Path folder;

    private final StringWriter output = new StringWriter();

    @Test
    void linesArriveUnchangedAndOutliveARestart() throws IOException {
        List<String> lines =
                List.of("{\"a\":1}", "", "not UTF-8: \u00ff\u00fe", "windows\r", "x".repeat(2 << 20), "last");
        Path file = folder.resolve("lines.gz");
        try (OutputStream packed = new GZIPOutputStream(Files.newOutputStream(file))) {
            packed.write(String.join("\n", lines).getBytes(ISO_8859_1));
        }
        try (KafkaSandbox kafka = KafkaSandbox.start(Loopback.freePort(0), folder)) {
            assertThat(produce("t", file.toString(), "--kafka", kafka.address(), "--partitions", "2"))
                    .isZero();
        }
        try (KafkaSandbox kafka = KafkaSandbox.start(Loopback.freePort(0), folder)) {
            assertThat(produce("t", file.toString(), "--kafka", kafka.address()))
                    .isZero();

            assertThat(read(kafka, 0)).isEqualTo(twice(lines.get(0), lines.get(2), lines.get(4)));
            assertThat(read(kafka, 1)).isEqualTo(twice(lines.get(1), lines.get(3), lines.get(5)));
            assertThat(produce("no spaces", file.toString(), "--kafka", kafka.address()))
                    .isOne();
            assertThat(produce("t", "missing.jsonl", "--kafka", kafka.address()))
                    .isOne();
            assertThat(output.toString())
                    .contains(
                            "Sent 6 records to t.", "cannot write to topic no spaces", "missing.jsonl does not exist");
        }
    }

    private int produce(String... arguments) {
        PrintWriter writer = new PrintWriter(output);
        return Program.run(new ProduceCommand(), writer, writer, arguments);
    }

    private static List<String> twice(String... lines) {
        return Stream.concat(Stream.of(lines), Stream.of(lines)).toList();
    }

    private static List<String> read(KafkaSandbox kafka, int partition) {
        TopicPartition source = new TopicPartition("t", partition);
        Map<String, Object> settings = Map.of(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG, kafka.address());
        try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(List.of(source));
            consumer.seek(source, 0);
            long end = consumer.endOffsets(List.of(source)).get(source);
            List<String> values = new ArrayList<>();
            while (consumer.position(source) < end) {
                consumer.poll(Duration.ofSeconds(1))
                        .forEach(record -> values.add(new String(record.value(), ISO_8859_1)));
            }
            return values;
        }
    }
}
