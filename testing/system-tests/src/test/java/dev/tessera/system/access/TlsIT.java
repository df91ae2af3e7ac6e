package dev.tessera.system.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.client.ServerAddress;
import dev.tessera.sandbox.process.CommandResult;
import dev.tessera.server.ServerConfig;
import dev.tessera.server.ServerSettings;
import dev.tessera.server.TesseraServer;
import dev.tessera.testing.Certificates;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server whose certificate is self-signed, and names a host other than the one that it is reached at. */
class TlsIT {

    @TempDir
    Path folder;

    @Test
    void tasksAndCommandsWorkOverTlsAndUsersOutlastARestart() throws Exception {
        Certificates.write(folder, "server");
        Certificates.write(folder, "other");
        Files.writeString(folder.resolve("sales.csv"), "item,buyer\ntea,b1\ntea,b2\nrice,b1\n");
        Path cube = Files.writeString(folder.resolve("cube.yaml"), """
                name: sales_cube
                tables: {sales: {columns: {item: string, buyer: string}, batch: {files: sales.csv}}}
                dimensions: [item]
                measures: [COUNT(DISTINCT buyer)]
                """);
        Map<String, String> local =
                Map.of("TESSERA_HOME", folder.resolve("home").toString());
        String token;
        try (TesseraServer server = TesseraServer.start(settings("server", "server"))) {
            assertThat(server.url()).startsWith("https://");
            CommandResult.run(local, "apply", cube.toString()).outOrThrow();
            CommandResult.run(local, "build", "sales_cube").outOrThrow();
            token = CommandResult.run(
                            local,
                            "users",
                            "add",
                            "rice",
                            "--project",
                            "default",
                            "--role",
                            "read",
                            "--cube",
                            "sales_cube",
                            "--where",
                            "item = 'rice'")
                    .outOrThrow()
                    .strip();
        }
        assertThat(Files.readString(folder.resolve("home/catalog.db"), ISO_8859_1))
                .contains("item = 'rice'")
                .doesNotContain(token);

        try (TesseraServer server = TesseraServer.start(settings("server", "server"))) {
            Function<String, CommandResult> trusting = certificate -> CommandResult.run(
                    Map.of("TESSERA_URL", server.url(), "TESSERA_TOKEN", token, "TESSERA_CERTIFICATE", certificate),
                    "sql",
                    "SELECT COUNT(DISTINCT buyer) AS buyers FROM sales",
                    "--format",
                    "csv");
            assertThat(trusting.apply(folder.resolve("server.crt").toString()).outOrThrow())
                    .isEqualTo("buyers\n1\n");
            assertThat(trusting.apply(folder.resolve("other.crt").toString()).err())
                    .contains("not the expected one");
            assertThat(trusting.apply("").err()).contains("cannot trust", "TESSERA_CERTIFICATE");
            ServerAddress plain = new ServerAddress(server.url().replace("https", "http"), token);
            assertThat(CommandResult.run(plain, "cubes").exitCode()).isNotZero();
        }
        assertThatThrownBy(() -> settings("server", "other"))
                .hasMessageContaining("does not belong to the certificate");
        assertThatThrownBy(() -> settings("server", "absent")).hasMessageContaining("cannot read");
    }

    private ServerSettings settings(String certificate, String key) throws IOException {
        String config = "tls: {certificate: ../%s.crt, key: ../%s.key}".formatted(certificate, key);
        return ServerConfig.read(Files.writeString(folder.resolve("config.yaml"), config))
                .settings(Files.createDirectories(folder.resolve("home")), 0, 0);
    }
}
