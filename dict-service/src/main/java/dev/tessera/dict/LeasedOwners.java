package dev.tessera.dict;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.store.catalog.Database;
import dev.tessera.store.chore.Chores;
import dev.tessera.store.dictionary.DictionaryNodes;
import dev.tessera.store.dictionary.ShardId;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Spreads shards, by rendezvous hashing, over the processes whose lease in the catalog is current. When a process comes
 * or goes, only its own share moves.
 */
public final class LeasedOwners implements ShardOwners, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LeasedOwners.class);
    private static final int RENEWALS_PER_LEASE = 5;
    private static final Duration CLOCK_LEAP = Duration.ofHours(1);

    private final DictionaryNodes nodes;

    private final Function<String, DictionaryEndpoint> connect;
    private final Duration lease;
    private final Clock clock;
    private final Map<String, DictionaryEndpoint> endpoints = new ConcurrentHashMap<>();
    private final Chores chores = Chores.graceful();
    private volatile @Nullable String ownUrl;

    /**
     * Until {@link #serveAt} is called, this process only forwards.
     *
     * @param connect makes the way to another process from its URL
     */
    public LeasedOwners(Database database, Function<String, DictionaryEndpoint> connect, Duration lease, Clock clock) {
        this.nodes = new DictionaryNodes(database);

        this.connect = connect;
        this.lease = lease;
        this.clock = clock;
        chores.repeat("renewal of the dictionary lease", lease.dividedBy(RENEWALS_PER_LEASE), this::renew);
    }

    /** Takes a lease for this process, and keeps it until closed. Others must be able to reach it at the URL. */
    public void serveAt(String url) {
        ownUrl = url;
        renew();
    }

    @Override
    public Optional<DictionaryEndpoint> remoteOwner(ShardId shard) {
        Instant now = clock.instant();
        String owner = nodes.live(now, now.plus(lease).plus(CLOCK_LEAP)).stream()
                .max(Comparator.comparingLong(url -> weight(url, shard)))
                .orElseThrow(
                        () -> new TesseraException(ErrorCode.UNAVAILABLE, "No server with the dict role is running"));
        return owner.equals(ownUrl) ? Optional.empty() : Optional.of(endpoints.computeIfAbsent(owner, connect));
    }

    @Override
    public void close() {
        chores.close();
        if (ownUrl != null) {
            nodes.release(ownUrl);
        }
    }

    private synchronized void renew() {
        try {
            if (ownUrl != null && !chores.closed()) {
                nodes.renew(ownUrl, clock.instant().plus(lease));
            }
        } catch (TesseraException e) {
            LOG.warn("The dictionary lease was not renewed: {}", e.getMessage());
        }
    }

    private static long weight(String url, ShardId shard) {
        return Hashing.farmHashFingerprint64()
                .hashString(url + "/" + shard.dictionary() + "/" + shard.number(), UTF_8)
                .asLong();
    }
}
