package dev.tessera.client;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a server listens, and the token to show it. It travels to Flink within a job.
 *
 * @param certificate as PEM, the one that the server must show; null trusts what Java trusts
 */
public record ServerAddress(
        String url, String token, @Nullable String certificate) implements Serializable {
    public ServerAddress {
        url = CharMatcher.is('/').trimTrailingFrom(url.strip());
        token = token.strip();
    }

    public ServerAddress(String url, String token) {
        this(url, token, null);
    }

    /** {@code TESSERA_URL} and {@code TESSERA_TOKEN}, or else what the server wrote into its home. */
    public static ServerAddress find(Map<String, String> variables) {
        String url = Strings.emptyToNull(variables.get("TESSERA_URL"));
        String token = Strings.emptyToNull(variables.get("TESSERA_TOKEN"));
        if (url == null) {
            ServerAddress local = inHome(home(variables));
            return token == null ? local : new ServerAddress(local.url, token, local.certificate).checked();
        }
        // The local server's token is never sent to another address.
        if (token == null) {
            throw new TesseraException(ErrorCode.UNAUTHORIZED, "TESSERA_URL is set, so TESSERA_TOKEN must be too");
        }
        String certificate = Strings.emptyToNull(variables.get("TESSERA_CERTIFICATE"));
        return new ServerAddress(url, token, certificate == null ? null : pem(Path.of(certificate))).checked();
    }

    public static Path home(Map<String, String> variables) {
        String home = Strings.emptyToNull(variables.get("TESSERA_HOME"));
        return home == null ? Path.of(System.getProperty("user.home"), ".tessera") : Path.of(home);
    }

    /** The file that a server writes into its home once it is ready. */
    public static Path addressFile(Path home) {
        return home.resolve("server.json");
    }

    public static ServerAddress inHome(Path home) {
        JsonNode written = address(home);
        return new ServerAddress(
                        written.path("url").asText(),
                        written.path("token").asText(),
                        written.path("certificate").textValue())
                .checked();
    }

    public static int postgresPort(Path home) {
        return address(home).path("pg_port").asInt();
    }

    /** For what a user may have mistyped. */
    private ServerAddress checked() {
        if (!url.matches("https?://[\\w.:\\[\\]-]+(/[\\w./~%-]*)?")) {
            throw new TesseraException(
                    ErrorCode.INVALID_REQUEST,
                    "the server's address must look like http://HOST:PORT, not '" + url + "'");
        }
        if (!CharMatcher.inRange('!', '~').matchesAllOf(token)) {
            throw new TesseraException(ErrorCode.INVALID_REQUEST, "the token holds characters that no token has");
        }
        return this;
    }

    private static JsonNode address(Path home) {
        Path file = addressFile(home);
        try {
            return new ObjectMapper().readTree(Files.readAllBytes(file));
        } catch (NoSuchFileException e) {
            throw new TesseraException(
                    ErrorCode.UNAVAILABLE, "no server is running in " + home + "; start one with 'tessera serve'", e);
        } catch (JacksonException e) {
            throw new TesseraException(ErrorCode.CORRUPT, file + " is damaged; restart the server to write it anew", e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String pem(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new TesseraException(
                    ErrorCode.INVALID_REQUEST,
                    "cannot read " + file + ", which TESSERA_CERTIFICATE names, as PEM text",
                    e);
        }
    }

    @Override
    public String toString() {
        return url;
    }
}
