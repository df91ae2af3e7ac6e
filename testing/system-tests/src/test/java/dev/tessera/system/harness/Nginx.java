package dev.tessera.system.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tessera.sandbox.Loopback;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Debian's nginx on loopback, with the example from {@code deploy/nginx}; only addresses and paths are changed. */
public final class Nginx implements AutoCloseable {
    private static final Path PROGRAM = Path.of("/usr/sbin/nginx");

    private final Process process;
    private final int httpPort = Loopback.freePort(0);
    private final int postgresPort = Loopback.freePort(0);

    /** The folder {@code tls} holds the servers' tls.crt and tls.key. */
    public Nginx(Path folder, Path tls, TestServer first, TestServer second) throws IOException {
        assumeTrue(
                Files.exists(Path.of("/usr/lib/nginx/modules/ngx_stream_module.so"))
                        || "true".equals(System.getenv("CI")),
                "nginx is not installed (`apt-get install nginx-light libnginx-mod-stream`)");
        Path pid = Files.createDirectories(folder).resolve("nginx.pid");
        String temporaryFolders = Stream.of("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
                .map(kind -> kind + "_temp_path " + folder.resolve(kind) + ";")
                .collect(Collectors.joining());
        String example = Files.readString(Path.of("../../deploy/nginx/nginx.conf"))
                .replace("/run/nginx.pid", pid.toString())
                .replace("\nhttp {", "\nhttp {" + temporaryFolders)
                .replace("/etc/tessera-tls", tls.toString())
                .replace("listen 7070", "listen 127.0.0.1:" + httpPort)
                .replace("listen 7432", "listen 127.0.0.1:" + postgresPort)
                .replace("query-1:7070", URI.create(first.location().url()).getAuthority())
                .replace("query-2:7070", URI.create(second.location().url()).getAuthority())
                .replace("query-1:7432", "127.0.0.1:" + first.postgresPort())
                .replace("query-2:7432", "127.0.0.1:" + second.postgresPort());
        Path config = Files.writeString(folder.resolve("nginx.conf"), example);
        Path log = folder.resolve("nginx.log");
        process = new ProcessBuilder(PROGRAM.toString(), "-c", config.toString(), "-g", "daemon off;")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        // It writes that file once it listens.
        await().atMost(Duration.ofMinutes(1)).until(() -> Files.exists(pid) || !process.isAlive());
        assertThat(process.isAlive()).as(Files.readString(log)).isTrue();
    }

    public String url() {
        return "https://127.0.0.1:" + httpPort;
    }

    public int postgresPort() {
        return postgresPort;
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }
}
