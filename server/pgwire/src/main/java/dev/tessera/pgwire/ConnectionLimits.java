package dev.tessera.pgwire;

import static com.google.common.base.Preconditions.checkArgument;

import java.time.Duration;

/**
 * What the PostgreSQL port allows.
 *
 * @param connections of users who have logged in; as many again may be logging in or cancelling
 * @param loginTime from connecting to having logged in
 * @param idleCursorTime for which an open result may go unread before its connection is closed
 */
public record ConnectionLimits(int connections, Duration loginTime, Duration idleCursorTime) {
    public static final ConnectionLimits DEFAULTS =
            new ConnectionLimits(500, Duration.ofSeconds(20), Duration.ofMinutes(10));

    public ConnectionLimits {
        checkArgument(
                connections > 0 && loginTime.toMillis() > 0 && idleCursorTime.toMillis() > 0,
                "the limits of the PostgreSQL port must be positive");
    }
}
