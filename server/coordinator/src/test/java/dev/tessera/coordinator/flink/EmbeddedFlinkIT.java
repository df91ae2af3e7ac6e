package dev.tessera.coordinator.flink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.jobs.FlinkJob;
import dev.tessera.jobs.FlinkRun;
import dev.tessera.jobs.FlinkSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedFlinkIT {
    /** 127.0.0.1 as the kernel's socket tables end it. */
    private static final String LOOPBACK = "0100007F";

    @Test
    void aTasksErrorComesBackAsItWasThrown(@TempDir Path scratch) {
        try (EmbeddedFlink flink = new EmbeddedFlink(FlinkSettings.EMBEDDED, scratch)) {
            FlinkRun run = flink.submit(job(number -> {
                throw new TesseraException(ErrorCode.INVALID_DATA, "row 7 is bad");
            }));
            assertThatThrownBy(run::await).isInstanceOf(TesseraException.class).hasMessage("row 7 is bad");
        }
    }

    @Test
    void aBadSettingFailsOnlyItsOwnJob(@TempDir Path scratch) {
        FlinkJob.Pipeline pipeline = job(number -> number).pipeline();
        try (EmbeddedFlink flink = new EmbeddedFlink(FlinkSettings.EMBEDDED, scratch)) {
            FlinkRun run = flink.submit(new FlinkJob("test", pipeline, Map.of("execution.runtime-mode", "sideways")));
            assertThatThrownBy(run::await)
                    .isInstanceOf(TesseraException.class)
                    .hasMessageContaining("execution.runtime-mode");
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void itListensOnLoopbackOnlyAndServesNoRestApi(@TempDir Path scratch) throws IOException, InterruptedException {
        try (EmbeddedFlink flink = new EmbeddedFlink(FlinkSettings.EMBEDDED, scratch)) {
            flink.submit(job(number -> number)).await();
            List<String> addresses = listeningAddresses();
            assertThat(addresses).isNotEmpty().allMatch(address -> address.contains(LOOPBACK + ":"));
            for (String address : addresses) {
                try (Socket socket = new Socket(
                        InetAddress.getLoopbackAddress(),
                        Integer.parseInt(address.substring(address.indexOf(':') + 1), 16))) {
                    socket.getOutputStream()
                            .write("GET /overview HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
                                    .getBytes(UTF_8));
                    assertThat(replyOf(socket)).doesNotContain("HTTP/1.1");
                }
            }
        }
    }

    private static String replyOf(Socket socket) {
        try {
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        } catch (IOException reset) {
            return reset.toString();
        }
    }

    /** Those of this process, in hexadecimal. */
    private static List<String> listeningAddresses() throws IOException {
        Set<String> own = new HashSet<>();
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            for (Path descriptor : descriptors.filter(Files::isSymbolicLink).toList()) {
                if (Files.exists(descriptor)) {
                    own.add(Files.readSymbolicLink(descriptor).toString());
                }
            }
        }
        List<String> addresses = new ArrayList<>();
        for (Path table : Stream.of("tcp", "tcp6")
                .map(Path.of("/proc/self/net")::resolve)
                .filter(Files::exists)
                .toList()) {
            Files.readAllLines(table).stream()
                    .map(line -> line.strip().split(" +", -1))
                    .filter(fields -> fields[3].equals("0A") && own.contains("socket:[" + fields[9] + "]"))
                    .forEach(fields -> addresses.add(fields[1]));
        }
        return addresses;
    }

    private static FlinkJob job(MapFunction<Long, Long> function) {
        return new FlinkJob(
                "test",
                environment -> environment
                        .setParallelism(1)
                        .fromSequence(1, 3)
                        .map(function)
                        .returns(Long.class)
                        .sinkTo(new DiscardingSink<>()),
                Map.of());
    }
}
