package dev.tessera.service.cluster;

import static java.util.Objects.requireNonNull;

import com.google.common.io.Closer;
import dev.tessera.store.Json;
import dev.tessera.store.catalog.Catalog;
import dev.tessera.store.catalog.Database;
import dev.tessera.store.chore.Chores;
import dev.tessera.store.cluster.CoordinatorLease;
import dev.tessera.store.cluster.JournalTable;
import dev.tessera.store.cluster.Node;
import dev.tessera.store.cluster.NodeTable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One of the servers that share a PostgreSQL catalog. They never tell each other anything but through the database. */
public final class PostgresCluster implements Cluster {
    private static final Duration HEARTBEAT = Duration.ofMillis(500);

    private final NodeTable table;
    private final CoordinatorLease lease;
    private final JournalTable journal;
    private final String home;
    private final Duration leaseTime;
    private final Closer parts = Closer.create();
    private final Closer candidacy = Closer.create();
    private volatile @Nullable Catalog catalog;
    private volatile @Nullable Follower follower;
    private volatile @Nullable Node self;
    private volatile NodeTable.Members members;

    /** The home names this server's machine and folder, whose lock it holds. */
    public PostgresCluster(Database database, String home, Duration leaseTime) {
        Json json = new Json();
        this.table = new NodeTable(database, json);
        this.lease = new CoordinatorLease(database);
        this.journal = new JournalTable(database, lease, json);
        this.home = home;
        this.leaseTime = leaseTime;
        table.sweep(home);
        this.members = table.live();
    }

    @Override
    public Database fence(Database database) {
        return database.fencedBy(journal);
    }

    @Override
    public void follow(Catalog followed) {
        Follower started = new Follower(journal, lease, followed);
        parts.register(started::close);
        catalog = followed;
        follower = started;
    }

    @Override
    public void join(Node node) {
        self = node;
        beat();
        parts.register(() -> table.remove(node));
        parts.register(Chores.graceful()).repeat("heartbeat", HEARTBEAT, this::beat);
    }

    @Override
    public void volunteer(Duty duty) throws IOException {
        Catalog followed = requireNonNull(catalog);
        candidacy
                .register(new Election(
                        lease,
                        self(),
                        duty,
                        () -> coordinator().map(self()::equals).orElse(true),
                        () -> journal.feed(followed)))
                .start();
    }

    @Override
    public void resign() throws IOException {
        candidacy.close();
    }

    @Override
    public boolean holdsLease() {
        return lease.held();
    }

    @Override
    public Node self() {
        return requireNonNull(self);
    }

    @Override
    public List<Node> nodes() {
        return members.nodes();
    }

    @Override
    public Optional<Node> coordinator() {
        return lease.held() ? Optional.of(self()) : members.coordinator();
    }

    @Override
    public boolean inTouch() {
        return follower == null || follower.inTouch();
    }

    @Override
    public void awaitCurrent() {
        requireNonNull(follower).awaitCurrent();
    }

    @Override
    public void awaitSpread() {
        requireNonNull(follower).awaitSpread();
    }

    @Override
    public void close() throws IOException {
        parts.close();
    }

    private void beat() {
        table.renew(
                self(),
                home,
                leaseTime,
                catalog == null ? Long.MAX_VALUE : catalog.pins().oldestRead());
        members = table.live();
    }
}
