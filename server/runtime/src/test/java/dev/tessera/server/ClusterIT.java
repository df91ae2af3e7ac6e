package dev.tessera.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tessera.service.cluster.Roles;
import dev.tessera.store.Json;
import dev.tessera.store.catalog.Database;
import dev.tessera.store.cluster.Node;
import dev.tessera.store.cluster.NodeTable;
import dev.tessera.testing.TestPostgres;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Servers of different roles on one PostgreSQL catalog, in this process. The soak has those that are killed. */
class ClusterIT {
    @RegisterExtension
    static final TestPostgres POSTGRES = new TestPostgres();

    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final String COUNT = "SELECT COUNT(*) FROM stock";

    @TempDir
    Path folder;

    private final List<TesseraServer> servers = new ArrayList<>();
    private String catalog;

    @BeforeEach
    void makeCatalog() {
        catalog = POSTGRES.newDatabase();
    }

    @AfterEach
    void stop() throws IOException {
        for (TesseraServer server : servers) {
            server.close();
        }
    }

    @Test
    void whatOneServerRepliedHoldsOnAllAndOutlastsTheCoordinators() throws Exception {
        TesseraServer first = start("coordinator, dict");
        TesseraServer standby = start("coordinator");
        ApiCaller one = admin(start("query"));
        ApiCaller other = admin(start("query"));
        assertThat(List.of(standby.token(), one.token(), other.token())).containsOnly(first.token());

        build(one, "item\ntea\nrum\n");
        assertThat(count(other)).isEqualTo("[[2]]");
        build(admin(standby), "item\ntea\nrum\ngin\n");
        assertThat(List.of(count(one), count(other), count(admin(standby)))).containsOnly("[[3]]");

        post(one, "/cubes/stock_cube/disable");
        assertThat(count(other)).contains("error");
        post(one, "/cubes/stock_cube/enable");
        ApiCaller ann = new ApiCaller(other.url(), "ann", one.addUser("ann", "default", "read"));
        assertThat(count(ann)).isEqualTo("[[3]]");
        assertThat(post(ann, "/cubes/stock_cube/build").toString()).contains("forbidden");
        one.call("DELETE", "/api/v1/users/ann", Map.of());
        assertThat(count(ann)).contains("unauthorized");
        assertThat(one.call("GET", "/kylin/api/cubes/missing", Map.of())
                        .path("msg")
                        .asText())
                .contains("no cube named missing");

        await().atMost(PATIENCE)
                .until(() -> one.call("GET", "/api/v1/queries", Map.of())
                        .findValuesAsText("node")
                        .contains(URI.create(other.url()).getAuthority()));
        for (String report : List.of("health", "advice", "usage", "audit", "jobs", "cubes/stock_cube/cuboids")) {
            assertThat(other.call("GET", "/api/v1/" + report, Map.of()).has("error"))
                    .as(report)
                    .isFalse();
        }

        first.close();
        assertThat(post(other, "/cubes/stock_cube/rollback").has("id")).isTrue();
        await().atMost(PATIENCE).until(() -> count(one).equals("[[2]]"));
        await().atMost(PATIENCE).until(() -> activeUrls(one).equals(List.of(standby.url())));

        standby.close();
        await().atMost(PATIENCE).until(() -> activeUrls(one).isEmpty());
        assertThat(List.of(count(one), count(other))).containsOnly("[[2]]");
        assertThat(status(one)).isEqualTo("ready");
    }

    @Test
    void revokingOrHangingUpOnOneServerEndsQueriesOnAnother() throws Exception {
        ApiCaller admin = admin(start("coordinator"));
        ApiCaller there = admin(start("query"));
        Callable<JsonNode> running = () -> there.call("GET", "/api/v1/queries/running", Map.of());
        String endless = "SELECT MAX(a.n + b.n + c.n + d.n + e.n + f.n) FROM "
                + Stream.of("a", "b", "c", "d", "e", "f")
                        .map(name -> IntStream.range(0, 100)
                                .mapToObj(n -> "(" + n + ")")
                                .collect(Collectors.joining(", ", "(VALUES ", ") " + name + "(n)")))
                        .collect(Collectors.joining(", "));

        ApiCaller ann = new ApiCaller(there.url(), "ann", admin.addUser("ann", "default", "read"));
        try (Connection connection = connect(1, "ann", ann.token());
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            statement.setFetchSize(1);
            ResultSet rows = statement.executeQuery("SELECT n FROM (VALUES (1), (2), (3)) AS t(n)");
            assertThat(rows.next()).isTrue();
            List<FutureTask<JsonNode>> answers = Stream.of("/api/v1/sql", "/kylin/api/query")
                    .map(path -> new FutureTask<>(() -> ann.call("POST", path, Map.of("sql", endless))))
                    .toList();
            answers.forEach(answer -> new Thread(answer).start());
            await().atMost(PATIENCE).until(running, queries -> queries.size() == 3);

            post(admin, "/users/ann/rotate");
            await().atMost(PATIENCE).until(running, JsonNode::isEmpty);
            assertThat(there.call("GET", "/api/v1/queries?user=ann", Map.of()).findValuesAsText("error"))
                    .hasSize(3)
                    .containsOnly("The token has been revoked");
            for (FutureTask<JsonNode> answer : answers) {
                assertThat(answer.get().toString()).contains("revoked");
            }
            assertThatThrownBy(rows::next).isInstanceOf(SQLException.class);
        }

        CompletableFuture<?> passedOn = HttpClient.newHttpClient()
                .sendAsync(
                        HttpRequest.newBuilder(URI.create(admin.url() + "/api/v1/sql"))
                                .version(HttpClient.Version.HTTP_1_1)
                                .header("Authorization", "Bearer " + admin.token())
                                .POST(HttpRequest.BodyPublishers.ofString(new Json().text(Map.of("sql", endless))))
                                .build(),
                        HttpResponse.BodyHandlers.discarding());
        String id = await().atMost(PATIENCE)
                .until(running, queries -> queries.size() == 1)
                .at("/0/id")
                .asText();
        passedOn.cancel(true);
        await().atMost(PATIENCE).until(running, JsonNode::isEmpty);
        assertThat(there.call("GET", "/api/v1/queries/" + id, Map.of())
                        .path("status")
                        .asText())
                .isEqualTo("cancelled");
    }

    @Test
    void aQueryServerWarnsOfAStreamThatDoesNotRun() throws Exception {
        TesseraServer coordinator = start("coordinator, dict");
        ApiCaller query = admin(start("query"));
        String cube = """
                name: ticks_cube
                tables:
                  ticks:
                    columns: {item: string}
                    stream: {kafka: "127.0.0.1:9092", topic: ticks, properties: {client.id: "${UNSET_VARIABLE}"}}
                dimensions: [item]
                """;
        admin(coordinator).call("POST", "/api/v1/cubes", Map.of("text", cube));
        Callable<String> warnings = () -> query.call("POST", "/api/v1/sql", Map.of("sql", "SELECT COUNT(*) FROM ticks"))
                .path("warnings")
                .toString();

        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(warnings.call()).contains("is stalled", "UNSET_VARIABLE"));
        post(admin(coordinator), "/cubes/ticks_cube/stream/stop");
        assertThat(warnings.call()).contains("is stopped").doesNotContain("stalled");
    }

    @Test
    void aServerThatIsStoppingTurnsUnreadyAndFinishesItsRunningQuery() throws Exception {
        TesseraServer server = start("query");
        ApiCaller admin = admin(server);
        int port = postgresPort(0);
        CompletableFuture<Boolean> stopped;
        try (Connection connection = connect(0, "admin", server.token());
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            statement.setFetchSize(1);
            ResultSet rows = statement.executeQuery("SELECT n FROM (VALUES (1), (2), (3)) AS t(n) ORDER BY n");

            stopped = CompletableFuture.supplyAsync(() -> close(server));
            await().atMost(PATIENCE).until(() -> count(admin).contains("shutting down"));
            assertThat(status(admin)).isEqualTo("stopping");
            assertThatThrownBy(() -> new Socket(InetAddress.getLoopbackAddress(), port).close())
                    .isInstanceOf(ConnectException.class);

            List<Integer> read = new ArrayList<>();
            while (rows.next()) {
                read.add(rows.getInt(1));
            }
            assertThat(read).containsExactly(1, 2, 3);
        }
        assertThat(stopped).succeedsWithin(PATIENCE);
    }

    @Test
    void aServerThatCannotReachTheCatalogRefusesUntilItCan() throws Exception {
        ApiCaller admin = admin(start("query"));
        try (Connection connection = DriverManager.getConnection(catalog);
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            statement.execute("LOCK TABLE journal");
            await().atMost(PATIENCE).until(() -> status(admin).equals("out_of_touch"));
            assertThat(sql(admin, "SELECT 1")).contains("unavailable", "lost touch with the catalog");
        }
        await().atMost(PATIENCE).until(() -> sql(admin, "SELECT 1").equals("[[1]]"));
        assertThat(status(admin)).isEqualTo("ready");
    }

    @Test
    void aSecondServerCannotKeepAStoreOfItsOwn() throws Exception {
        start("dict");
        ServerConfig config = ServerConfig.read(Files.writeString(folder.resolve("own.yaml"), "catalog: " + catalog));

        assertThatThrownBy(() -> TesseraServer.start(config.settings(folder.resolve("own"), 0, 0)))
                .hasMessageContaining("needs its store");
    }

    @Test
    void aServerMayAddAStoreButNotRedefineOne() throws Exception {
        start("dict");
        TesseraServer second = start("query", ", east: {path: '" + folder.resolve("east") + "'}");
        assertThatThrownBy(() -> start("dict", ", east: {path: '" + folder.resolve("west") + "'}"))
                .hasMessageContainingAll("Store east is " + folder.resolve("west"), second.url());
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(admin(second)
                                .call("GET", "/api/v1/nodes", Map.of())
                                .findValues("stores"))
                        .extracting(JsonNode::size)
                        .containsExactly(1, 2));
    }

    @Test
    void aReplyIsBrokenOffWhenItsServerFreezesHalfway() throws Exception {
        ApiCaller admin = admin(start("coordinator"));
        try (ServerSocket port = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Database database = Database.postgres(catalog, null)) {
            NodeTable nodes = new NodeTable(database, new Json());
            Node frozen = new Node(
                    "frozen",
                    "http://127.0.0.1:" + port.getLocalPort(),
                    null,
                    List.of(Roles.QUERY),
                    Map.of(),
                    Instant.EPOCH);
            nodes.renew(frozen, "elsewhere", PATIENCE, Long.MAX_VALUE);
            HttpRequest query = HttpRequest.newBuilder(URI.create(admin.url() + "/api/v1/sql"))
                    .header("Authorization", "Bearer " + admin.token())
                    .POST(HttpRequest.BodyPublishers.noBody())
                    .build();
            CompletableFuture<HttpResponse<InputStream>> reply =
                    HttpClient.newHttpClient().sendAsync(query, HttpResponse.BodyHandlers.ofInputStream());
            port.setSoTimeout((int) PATIENCE.toMillis());
            try (Socket connection = port.accept()) {
                // More than the server holds back, and less than the sockets do.
                connection
                        .getOutputStream()
                        .write(("HTTP/1.1 200 OK\r\nContent-Length: 999999\r\n\r\n" + " ".repeat(40_000))
                                .getBytes(UTF_8));
                try (InputStream begun = reply.get(2, TimeUnit.MINUTES).body()) {
                    nodes.remove(frozen);
                    assertTimeoutPreemptively(
                            PATIENCE,
                            () -> assertThatThrownBy(begun::readAllBytes).isInstanceOf(IOException.class));
                }
            }
        }
    }

    private TesseraServer start(String roles) throws IOException {
        return start(roles, "");
    }

    private TesseraServer start(String roles, String moreStores) throws IOException {
        String text =
                "{catalog: '%s', roles: [%s], stores: {default: {path: '%s'}%s}, lease_seconds: 120, shutdown_notice_seconds: 0}"
                        .formatted(catalog, roles, folder.resolve("store"), moreStores);
        ServerConfig config = ServerConfig.read(Files.writeString(folder.resolve("server.yaml"), text));
        TesseraServer server = TesseraServer.start(config.settings(folder.resolve("home" + servers.size()), 0, 0));
        servers.add(server);
        return server;
    }

    /** Servers are numbered in the order of their start. */
    private int postgresPort(int server) throws IOException {
        return new Json()
                .mapper()
                .readTree(folder.resolve("home" + server + "/server.json").toFile())
                .path("pg_port")
                .asInt();
    }

    private Connection connect(int server, String user, String token) throws IOException, SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + postgresPort(server) + "/default", user, token);
    }

    private void build(ApiCaller caller, String rows) throws IOException, InterruptedException {
        Path file = Files.writeString(folder.resolve("stock.csv"), rows);
        String cube =
                "{name: stock_cube, tables: {stock: {columns: {item: string}, batch: {files: '%s'}}}, dimensions: [item]}";
        assertThat(caller.call("POST", "/api/v1/cubes", Map.of("text", cube.formatted(file)))
                        .has("error"))
                .isFalse();
        String job = "/api/v1/jobs/"
                + post(caller, "/cubes/stock_cube/build").required("id").asText() + "?wait_ms=1000";
        await().atMost(PATIENCE)
                .until(() ->
                        caller.call("GET", job, Map.of()).path("state").asText().equals("succeeded"));
    }

    private static boolean close(TesseraServer server) {
        try {
            server.close();
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static ApiCaller admin(TesseraServer server) {
        return new ApiCaller(server.url(), "admin", server.token());
    }

    private static List<String> activeUrls(ApiCaller caller) throws IOException, InterruptedException {
        return caller.call("GET", "/api/v1/nodes", Map.of())
                .valueStream()
                .filter(node -> node.path("active").asBoolean())
                .map(node -> node.path("url").asText())
                .toList();
    }

    private static String status(ApiCaller caller) throws IOException, InterruptedException {
        return caller.call("GET", "/readyz", Map.of()).path("status").asText();
    }

    private static String count(ApiCaller caller) throws IOException, InterruptedException {
        return sql(caller, COUNT);
    }

    /** The rows, or else the whole error. */
    private static String sql(ApiCaller caller, String sql) throws IOException, InterruptedException {
        JsonNode answer = caller.call("POST", "/api/v1/sql", Map.of("sql", sql));
        return (answer.has("rows") ? answer.get("rows") : answer).toString();
    }

    private static JsonNode post(ApiCaller caller, String path) throws IOException, InterruptedException {
        return caller.call("POST", "/api/v1" + path, Map.of());
    }
}
