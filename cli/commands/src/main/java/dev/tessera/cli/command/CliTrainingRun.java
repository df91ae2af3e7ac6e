package dev.tessera.cli.command;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.tessera.cli.Program;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;

/** Runs typical commands against a stand-in server, so that the launcher can have the JVM archive their classes. */
public final class CliTrainingRun {
    private static final byte[] ANSWER = """
            {"columns": [{"name": "a"}], "rows": [["x"], [1.5]], "state": "succeeded", "lag": 0, "stats": {}}
            """.getBytes(UTF_8);

    private CliTrainingRun() {}

    public static void main(String[] arguments) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(ANSWER);
            exchange.close();
        });
        server.start();
        try {
            String url = "http://localhost:" + server.getAddress().getPort();
            Environment environment = new Environment(
                    Map.of("TESSERA_URL", url, "TESSERA_TOKEN", "none"), InputStream.nullInputStream(), "");
            PrintWriter out = new PrintWriter(Writer.nullWriter());
            PrintWriter err = new PrintWriter(System.err, true, UTF_8);
            for (String command : List.of(
                    "--help",
                    "sql q",
                    "sql q --format csv",
                    "sql q --format json",
                    "build c",
                    "cubes",
                    "init s",
                    "stream status c",
                    "stream status c --json")) {
                String[] words = command.split(" ");
                checkState(Program.run(TesseraCommand.of(environment, words), out, err, words) == 0, command);
            }
        } finally {
            server.stop(0);
        }
    }
}
