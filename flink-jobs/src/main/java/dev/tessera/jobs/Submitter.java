package dev.tessera.jobs;

import dev.tessera.client.ServerAddress;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import org.jspecify.annotations.Nullable;

/**
 * A user's {@code flink run}.
 *
 * @param server the URL by which it knows the server, and its job's tasks will
 * @param certificate as PEM, one to trust there
 */
public record Submitter(String server, @Nullable String certificate, int parallelism) {
    public Submitter {
        if (server == null || parallelism < 1) {
            throw new TesseraException(ErrorCode.INVALID_REQUEST, "A job needs the server's URL and at least one task");
        }
    }

    public ServerAddress address(ServerAddress own) {
        return new ServerAddress(server, own.token(), certificate);
    }
}
