package dev.tessera.service.cluster;

import static java.util.Objects.requireNonNull;

import dev.tessera.store.catalog.Catalog;
import dev.tessera.store.catalog.Database;
import dev.tessera.store.cluster.Node;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A server on SQLite: it alone writes the catalog, and is the coordinator for as long as it runs. */
public final class Standalone implements Cluster {
    private volatile @Nullable Node self;
    private volatile @Nullable Duty duty;

    @Override
    public Database fence(Database database) {
        return database;
    }

    @Override
    public void follow(Catalog catalog) {}

    @Override
    public void join(Node node) {
        self = node;
    }

    @Override
    public void volunteer(Duty own) throws IOException {
        duty = own;
        own.takeOver();
    }

    @Override
    public void resign() throws IOException {
        if (duty != null) {
            duty.standDown();
        }
    }

    @Override
    public boolean holdsLease() {
        return true;
    }

    @Override
    public Node self() {
        return requireNonNull(self);
    }

    @Override
    public List<Node> nodes() {
        return Stream.ofNullable(self).toList();
    }

    @Override
    public Optional<Node> coordinator() {
        return Optional.ofNullable(self);
    }

    @Override
    public boolean inTouch() {
        return true;
    }

    @Override
    public void awaitCurrent() {}

    @Override
    public void awaitSpread() {}

    @Override
    public void close() {}
}
