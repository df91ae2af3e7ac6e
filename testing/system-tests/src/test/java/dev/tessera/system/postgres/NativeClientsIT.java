package dev.tessera.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tessera.client.ServerAddress;
import dev.tessera.server.ServerConfig;
import dev.tessera.server.TesseraServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The real psql, pgbench and psqlODBC. Where one is not installed its tests are skipped, except in CI. */
class NativeClientsIT extends ShopFixture {
    private static final String BY_ITEM =
            "SELECT item, COUNT(*), MIN(ts)::date FROM orders_cube WHERE item < 'j' GROUP BY 1 ORDER BY 1";
    private static final String[] ITEMS = {"Café|2500|2024-03-01", "it's|2500|2024-03-01"};

    @TempDir
    Path folder;

    private record Outcome(int status, String output) {
        String ok() {
            assertThat(status).as(output).isZero();
            return output;
        }
    }

    @Test
    void psqlQueriesAndBrowses() throws Exception {
        assertThat(psql(Map.of(), "-c", BY_ITEM).ok().lines()).contains(ITEMS);
        assertThat(psql(Map.of(), "-v", "FETCH_COUNT=1", "-c", BY_ITEM).ok().lines())
                .contains(ITEMS);
        assertThat(psql(Map.of(), "-c", "\\d").ok().lines())
                .containsExactly(
                        "public|orders|table|admin", "public|orders_cube|table|admin", "ref|Shops|table|admin");
        assertThat(psql(Map.of(), "-c", "\\d+ orders_cube").ok())
                .contains("ts|timestamp without time zone|", "price|numeric(12,2)|");
        assertThat(psql(
                                Map.of(),
                                "-c",
                                "\\dt ref.*",
                                "-c",
                                "\\dn",
                                "-c",
                                "\\l",
                                "-c",
                                "\\du",
                                "-c",
                                "\\df",
                                "-c",
                                "\\dp")
                        .ok())
                .contains("ref|Shops|table|admin", "\nref|admin\n", "wire|admin|UTF8|")
                .doesNotContain("ERROR");
    }

    @Test
    void settingsComeFromOptionsAndFromSet() throws Exception {
        String show = "SHOW tessera.cache";

        assertThat(psql(
                                Map.of("PGOPTIONS", "-c tessera.cache=off"),
                                "-qc",
                                show,
                                "-c",
                                "BEGIN; SET LOCAL tessera.cache TO on",
                                "-c",
                                show,
                                "-c",
                                "COMMIT",
                                "-c",
                                show,
                                "-c",
                                "SET tessera.cache = true",
                                "-c",
                                show)
                        .ok()
                        .lines())
                .containsExactly("off", "on", "off", "on");
        assertThat(psql(Map.of("PGOPTIONS", "-c tessera.cahce=off"), "-c", show).output())
                .contains("no setting named tessera.cahce");
    }

    @Test
    void withACertificateOnlyTlsIsTaken() throws Exception {
        needs("openssl version");
        run(
                        Map.of(),
                        "",
                        "openssl",
                        "req",
                        "-x509",
                        "-newkey",
                        "rsa:2048",
                        "-nodes",
                        "-subj",
                        "/CN=127.0.0.1",
                        "-keyout",
                        "key.pem",
                        "-out",
                        "cert.pem")
                .ok();
        Path config = Files.writeString(folder.resolve("config.yaml"), "tls: {certificate: cert.pem, key: key.pem}");
        try (TesseraServer secure =
                TesseraServer.start(ServerConfig.read(config).settings(folder, 0, 0))) {
            String target = "port=%d password=%s dbname=default sslrootcert=cert.pem "
                    .formatted(ServerAddress.postgresPort(folder), secure.token());

            assertThat(psql(Map.of(), "-c", "SELECT user", target + "sslmode=verify-full channel_binding=require")
                            .ok())
                    .isEqualTo("admin\n");
            assertThat(psql(Map.of(), "-c", "SELECT user", target + "channel_binding=disable")
                            .ok())
                    .isEqualTo("admin\n");
            assertThat(psql(Map.of(), "-c", "SELECT user", target + "sslmode=disable")
                            .output())
                    .contains("only TLS");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"simple", "extended", "prepared"})
    void pgbenchGetsTheRightAnswerEveryTime(String protocol) throws Exception {
        needs("pgbench --version");
        Files.writeString(folder.resolve("script"), """
                \\set limit random(1, 9999)
                SELECT COUNT(*) AS found FROM orders WHERE n < :limit \\gset
                \\set check 1 / (CASE WHEN :found = :limit THEN 1 ELSE 0 END)
                """);

        assertThat(run(Map.of(), "", "pgbench", "-n", "-M", protocol, "-c", "8", "-t", "25", "-f", "script")
                        .ok())
                .contains("processed: 200/200");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "UseDeclareFetch=1;Fetch=1"})
    void odbcQueriesAndBrowses(String options) throws Exception {
        needs("isql --version && grep 'PostgreSQL Unicode' /etc/odbcinst.ini");
        String source = "Driver=PostgreSQL Unicode;Server=127.0.0.1;Port=%d;Database=%s;Uid=admin;Pwd=%s;%s"
                .formatted(server.postgresPort(), PROJECT, server.location().token(), options);

        String output = run(Map.of(), BY_ITEM + "\nhelp\nhelp orders\n", "isql", "-k", source, "-b", "-v", "-d|")
                .ok();

        assertThat(output)
                .contains(ITEMS)
                .contains("wire|ref|Shops|TABLE", "wire|public|orders|price|2|numeric|12|")
                .doesNotContain("ERROR");
    }

    private Outcome psql(Map<String, String> variables, String... arguments) throws Exception {
        needs("psql --version");
        return run(
                variables,
                "",
                Stream.concat(Stream.of("psql", "-XAt"), Stream.of(arguments)).toArray(String[]::new));
    }

    private void needs(String probe) throws Exception {
        boolean installed = run(Map.of(), "", "sh", "-c", probe).status() == 0;
        String problem = "a client is not installed, since this fails: " + probe;
        assumeTrue(installed || "true".equals(System.getenv("CI")), problem);
        assertThat(installed).withFailMessage(problem).isTrue();
    }

    private Outcome run(Map<String, String> variables, String input, String... command) throws Exception {
        Path output = folder.resolve("output");
        Path errors = folder.resolve("errors");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectInput(Files.writeString(folder.resolve("input"), input).toFile())
                .redirectError(errors.toFile())
                .redirectOutput(output.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
        builder.environment()
                .putAll(Map.of(
                        "LC_ALL",
                        "C.UTF-8",
                        "PGHOST",
                        "127.0.0.1",
                        "PGPORT",
                        String.valueOf(server.postgresPort()),
                        "PGDATABASE",
                        PROJECT,
                        "PGUSER",
                        "admin",
                        "PGPASSWORD",
                        server.location().token()));
        builder.environment().putAll(variables);
        Process process = builder.start();
        try {
            assertThat(process.waitFor(2, TimeUnit.MINUTES))
                    .as("%s has ended", command[0])
                    .isTrue();
        } finally {
            process.destroyForcibly();
        }
        return new Outcome(process.exitValue(), Files.readString(output) + Files.readString(errors));
    }
}
