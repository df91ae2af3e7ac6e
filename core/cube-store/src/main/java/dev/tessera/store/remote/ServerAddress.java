package dev.tessera.store.remote;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * How a Flink task reaches the server.
 *
 * @param certificate as PEM, the one that the server shows if it has TLS
 */
public record ServerAddress(
        String url, String token, @Nullable String certificate) implements Serializable {
    public ServerAddress(String url, String token) {
        this(url, token, null);
    }

    @Override
    public String toString() {
        return url;
    }
}
