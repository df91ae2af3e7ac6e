package dev.tessera.server;

import static dev.tessera.server.RawClient.SYNC;
import static dev.tessera.server.RawClient.message;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.primitives.Bytes;
import dev.tessera.pgwire.wire.PgType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The protocol byte by byte, with messages that no driver would send. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ProtocolIT {
    private static final short NONE = 0;
    private static final short ONE = 1;
    private static final String INTERNAL_ERROR = "CXX000";
    private static final List<PgType> TYPES = List.of(PgType.values());
    private static final List<String> STATEMENTS = List.of(
            "SELECT current_setting ( $1 ) , pg_backend_pid ( ) + 1 , format ( '%s.%I' , user , 'a b' )",
            "SELECT t . typname , count ( * ) , row_number ( ) OVER ( ORDER BY 1 DESC ) FROM pg_type t LEFT JOIN pg_index i ON i . x = t . oid"
                    + " WHERE t . typname ~ '^i' AND oid = ANY ( ARRAY [ 20 , 21 ] ) GROUP BY 1 HAVING sum ( typlen ) > 0 ORDER BY 2 LIMIT 3",
            "WITH w ( a ) AS ( VALUES ( 1 ) , ( NULL ) ) SELECT CASE WHEN a IS NULL THEN 'x' ELSE a :: regtype :: text END , ( SELECT"
                    + " string_agg ( s , ',' ) FROM generate_series ( 1 , 3 ) s ) FROM pg_namespace , w UNION SELECT trim ( ' a' ) , $1 :: regclass",
            "SET LOCAL statement_timeout TO '5min'",
            "SHOW TIME ZONE",
            "DECLARE c CURSOR WITH HOLD FOR SELECT * FROM pg_settings",
            "FETCH FORWARD 2 FROM c",
            "BEGIN",
            "COMMIT",
            "DISCARD ALL");

    private final Map<String, byte[]> keys = new HashMap<>();
    private Listener listener;

    private record Listener(TesseraServer server, int port) implements AutoCloseable {
        static Listener start(Path home, String config) throws IOException {
            ServerConfig read = ServerConfig.read(Files.writeString(home.resolve("config.yaml"), config));
            TesseraServer server = TesseraServer.start(read.settings(home, 0, 0));
            return new Listener(
                    server,
                    new ObjectMapper()
                            .readTree(home.resolve("server.json").toFile())
                            .path("pg_port")
                            .asInt());
        }

        @Override
        public void close() throws IOException {
            server.close();
        }
    }

    @BeforeAll
    void start(@TempDir Path home) throws IOException {
        listener = Listener.start(home, "");
    }

    @AfterAll
    void stop() throws IOException {
        listener.close();
    }

    @Test
    void anErrorSkipsToTheNextSync() throws IOException {
        try (RawClient client = loggedIn(listener)) {
            byte[] good = extended("SELECT pg_backend_pid()", 0);

            assertThat(types(client.exchange(good, extended("SELECT nope FROM pg_type", 0), good, SYNC)))
                    .isEqualTo("12TDC12EZ");
            assertThat(types(client.exchange(extended("", 0), SYNC))).isEqualTo("12nIZ");
            assertThat(types(client.exchange(message('Q', "SET a = 1; SELECT 1 / 0; SET a = 2"))))
                    .matches("CT?EZ");
            assertThat(types(client.exchange(message('Q', " -- ping")))).isEqualTo("IZ");
        }
    }

    @Test
    void aPortalLastsAsLongAsItsTransaction() throws IOException {
        try (RawClient client = loggedIn(listener)) {
            byte[] open = extended("SELECT * FROM (VALUES (1), (2), (3)) AS t(n)", 2);
            byte[] more = message('E', "", 2);

            assertThat(types(client.exchange(open, SYNC))).isEqualTo("12TDDsZ");
            assertThat(client.exchange(more, SYNC).get(0)).contains("C34000");
            assertThat(client.exchange(message('Q', "BEGIN"))).endsWith("ZT");
            client.exchange(open, SYNC);
            assertThat(types(client.exchange(more, SYNC))).isEqualTo("DCZ");
        }
    }

    @Test
    void whatPassesALimitIsRefusedAndTheSessionGoesOn() throws IOException {
        try (RawClient client = loggedIn(listener)) {
            List<String> tooMuch = List.of(
                    "SELECT '" + "x".repeat(5 << 20) + "'",
                    "SELECT " + "(".repeat(30_000) + "version()" + ")".repeat(30_000),
                    "SELECT count(*) FROM pg_type a, pg_type b, pg_type c, pg_type d, pg_type e, pg_type f, pg_type g",
                    "SELECT repeat(typname, 100000) FROM pg_type, generate_series(1, 9999)",
                    "BEGIN;"
                            + IntStream.range(0, 65)
                                    .mapToObj(n -> "DECLARE c" + n + " CURSOR FOR SELECT user;")
                                    .collect(Collectors.joining()));
            for (String sql : tooMuch) {
                assertThat(client.exchange(message('Q', sql))).anyMatch(reply -> reply.contains("C54000"));
            }
            assertThat(types(client.exchange(message('Q', "SELECT user")))).isEqualTo("TDCZ");
        }
    }

    @Test
    void connectionsAreCountedAndALoginHasADeadline(@TempDir Path home) throws IOException {
        try (Listener small = Listener.start(home, "limits: {pg_connections: 2, pg_login_seconds: 3}");
                RawClient first = loggedIn(small);
                RawClient second = loggedIn(small);
                RawClient third = new RawClient(small.port())) {
            assertThat(third.login(small.server().token(), keys))
                    .last()
                    .asString()
                    .contains("C53300");
            assertThat(types(second.exchange(message('Q', "SHOW timezone")))).isEqualTo("TDCZ");
            try (RawClient silent = new RawClient(small.port())) {
                assertThat(types(silent.exchange(RawClient.STARTUP))).isEqualTo("R");
            }
            assertThat(types(first.exchange(message('Q', "SHOW timezone")))).isEqualTo("TDCZ");
        }
    }

    @Test
    void anUnreadCursorEndsItsConnection(@TempDir Path home) throws IOException {
        try (Listener strict = Listener.start(home, "limits: {pg_idle_cursor_seconds: 1}");
                RawClient idle = loggedIn(strict);
                RawClient holding = loggedIn(strict)) {
            idle.exchange(message('Q', "DECLARE c CURSOR WITH HOLD FOR VALUES (1); FETCH ALL FROM c"));
            holding.exchange(message('Q', "DECLARE c CURSOR WITH HOLD FOR VALUES (1)"));

            assertThat(holding.exchange()).isEmpty();
            assertThat(types(idle.exchange(message('Q', "SHOW timezone")))).isEqualTo("TDCZ");
        }
    }

    @Test
    void aCancelledCursorGivesUpItsPlaceAndNoMoreRows() throws Exception {
        ApiCaller admin = new ApiCaller(
                listener.server().url(), "admin", listener.server().token());
        ApiCaller user = new ApiCaller(listener.server().url(), "idler", admin.addUser("idler", "inn", "read"));
        admin.call("POST", "/api/v1/projects/inn/limits", Map.of("concurrent_queries", 1));
        Map<String, String> another = Map.of("sql", "SELECT 1");
        try (RawClient client = new RawClient(listener.port())) {
            client.login(user.user(), user.token(), keys);
            client.exchange(
                    message('Q', "DECLARE c CURSOR WITH HOLD FOR SELECT * FROM (VALUES (1), (2), (3)) AS t(n)"));
            assertThat(types(client.exchange(message('Q', "FETCH 1 FROM c")))).isEqualTo("TDCZ");
            assertThat(user.call("POST", "/api/v1/sql", another).toString()).contains("limit_exceeded");

            String query = "/api/v1/queries/"
                    + user.call("GET", "/api/v1/queries/running", Map.of())
                            .at("/0/id")
                            .asText();
            user.call("POST", query + "/cancel", Map.of());

            assertThat(user.call("GET", query, Map.of()).path("status").asText())
                    .isEqualTo("cancelled");
            assertThat(user.call("POST", "/api/v1/sql", another).path("rows")).hasToString("[[1]]");
            for (int attempt = 0; attempt < 2; attempt++) {
                assertThat(client.exchange(message('Q', "FETCH 1 FROM c")))
                        .noneMatch(reply -> reply.startsWith("D"))
                        .anyMatch(reply -> reply.contains("C57014"));
            }
            assertThat(types(client.exchange(message('Q', "SELECT 1")))).isEqualTo("TDCZ");
        }
    }

    @Test
    void aRevokedUserGetsNoMoreRowsAndLosesTheConnection() throws Exception {
        ApiCaller admin = new ApiCaller(
                listener.server().url(), "admin", listener.server().token());
        String token = admin.addUser("leaver", "shop", "read");
        try (RawClient client = new RawClient(listener.port())) {
            client.login("leaver", token, keys);
            client.exchange(message('Q', "BEGIN"));
            assertThat(types(client.exchange(extended("SELECT typname FROM pg_type", 1), SYNC)))
                    .isEqualTo("12TDsZ");
            admin.call("DELETE", "/api/v1/users/leaver", Map.of());

            assertThat(types(client.exchange(message('E', "", 1), SYNC))).isEqualTo("EZ");
            assertThat(client.exchange()).isEmpty();
        }
    }

    @Test
    void damagedLoginsAreTurnedAway() throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        byte[] proof = message('p', ("c=biws,r=abc,p=" + "A".repeat(43) + "=").getBytes(UTF_8));
        byte[] askForTls = ByteBuffer.allocate(8).putInt(8).putInt(80877103).array();
        for (int round = 0; round < 500; round++) {
            byte[] login = Bytes.concat(
                    round % 3 == 0 ? askForTls : new byte[0],
                    RawClient.STARTUP,
                    RawClient.scramOpening(),
                    proof,
                    message('Q', "SELECT user"));
            try (RawClient client = new RawClient(listener.port())) {
                assertThat(client.finishWith(damaged(login, random)))
                        .as("round %d", round)
                        .doesNotContain(INTERNAL_ERROR, "server_version");
            }
        }
        loggedIn(listener).close();
    }

    @Test
    void damagedStreamsEndWithoutAHang() throws IOException {
        SplittableRandom random = new SplittableRandom(2);
        for (int round = 0; round < 300; round++) {
            byte[] stream = Bytes.concat(
                    Stream.generate(() -> anyMessage(random)).limit(10).toArray(byte[][]::new));
            try (RawClient client = loggedIn(listener)) {
                assertThat(client.finishWith(damaged(stream, random)))
                        .as("round %d", round)
                        .doesNotContain(INTERNAL_ERROR);
            }
        }
    }

    @Test
    void damagedMessagesLeaveTheSessionInStep() throws IOException {
        SplittableRandom random = new SplittableRandom(3);
        try (RawClient client = loggedIn(listener)) {
            for (int round = 0; round < Integer.getInteger("tessera.fuzz.rounds", 3000); round++) {
                byte[] whole = anyMessage(random);
                byte[] sent = random.nextBoolean()
                        ? whole
                        : message((char) whole[0], damaged(Arrays.copyOfRange(whole, 5, whole.length), random));
                List<String> replies =
                        sent[0] == 'Q' ? client.exchange(sent) : client.exchange(sent, message('E', "", 1), SYNC);

                assertThat(replies)
                        .as("round %d: %s", round, new String(sent, UTF_8))
                        .noneMatch(reply -> reply.contains(INTERNAL_ERROR));
                assertThat(replies).last().asString().startsWith("Z");
            }
        }
    }

    private RawClient loggedIn(Listener target) throws IOException {
        RawClient client = new RawClient(target.port());
        assertThat(client.login(target.server().token(), keys)).endsWith("ZI");
        return client;
    }

    private static byte[] extended(String sql, int maxRows) {
        return Bytes.concat(
                message('P', "", sql, NONE),
                message('B', "", "", NONE, NONE, NONE),
                message('D', 'P', ""),
                message('E', "", maxRows));
    }

    private static String types(List<String> replies) {
        return replies.stream().map(reply -> reply.substring(0, 1)).collect(Collectors.joining());
    }

    private static byte[] anyMessage(SplittableRandom random) {
        String name = random.nextBoolean() ? "" : "c";
        char kind = random.nextBoolean() ? 'S' : 'P';
        byte[] value = new byte[random.nextInt(3) * 4];
        random.nextBytes(value);
        short format = (short) random.nextInt(2);
        return switch (random.nextInt(8)) {
            case 0 ->
                message(
                        'P',
                        name,
                        anyStatement(random),
                        ONE,
                        TYPES.get(random.nextInt(TYPES.size())).oid());
            case 1, 2 -> message('B', "", name, ONE, format, ONE, value.length, value, ONE, format);
            case 3 -> message(random.nextBoolean() ? 'D' : 'C', kind, name);
            case 4 -> message('E', name, random.nextInt(-1, 3));
            default -> message('Q', anyStatement(random).replace("$1", "'timezone'"));
        };
    }

    /** A statement in which up to two tokens are replaced by those of any other. */
    private static String anyStatement(SplittableRandom random) {
        String[] tokens = STATEMENTS
                .get(random.nextInt(random.nextBoolean() ? 3 : STATEMENTS.size()))
                .split(" ", -1);
        String[] all = String.join(" ", STATEMENTS).split(" ", -1);
        random.ints(random.nextInt(3), 0, tokens.length).forEach(at -> tokens[at] = all[random.nextInt(all.length)]);
        return String.join(" ", tokens);
    }

    /** Random bytes, or the given ones cut short or with a few changed. */
    private static byte[] damaged(byte[] bytes, SplittableRandom random) {
        byte[] copy = Arrays.copyOf(bytes, random.nextInt(3) == 0 ? random.nextInt(bytes.length) : bytes.length);
        if (random.nextInt(10) == 0) {
            random.nextBytes(copy);
        }
        for (int change = random.nextInt(4); change > 0 && copy.length > 0; change--) {
            copy[random.nextInt(copy.length)] =
                    (byte) (random.nextBoolean() ? random.nextInt() : random.nextInt(-1, 2));
        }
        return copy;
    }
}
