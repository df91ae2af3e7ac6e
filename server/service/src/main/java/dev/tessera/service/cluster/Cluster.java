package dev.tessera.service.cluster;

import dev.tessera.core.ErrorCode;
import dev.tessera.store.catalog.Catalog;
import dev.tessera.store.catalog.Database;
import dev.tessera.store.cluster.Node;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** This server's view of the servers that share its catalog. Safe for many threads. */
public interface Cluster extends Closeable {
    /** The coordinator's work, which goes on in one server at a time. */
    interface Duty {
        void takeOver() throws IOException;

        /** Does nothing if the work is not going on here. */
        void standDown() throws IOException;
    }

    /** Wraps the database that the catalog, and all that only a coordinator writes, are to use. */
    Database fence(Database database);

    /** Keeps the catalog, which uses the fenced database, up to date. */
    void follow(Catalog catalog);

    /** Lists this server, which must be answering. */
    void join(Node self);

    /** Does the duty now if no other server does, and otherwise stands by for it. */
    void volunteer(Duty duty) throws IOException;

    /** Gives up the duty for good, so that a standby can take over at once. */
    void resign() throws IOException;

    /** False from the moment that this server knows another to have taken over. */
    boolean holdsLease();

    /** Known once this server has joined. */
    Node self();

    /** Every live server, this one included, the oldest first. */
    List<Node> nodes();

    /** The active coordinator, if there is one. */
    Optional<Node> coordinator();

    /** False while this server has lost touch with the catalog. */
    boolean inTouch();

    /** Returns once this server has every change that a reply has told of; {@link ErrorCode#UNAVAILABLE} if it is far behind. */
    void awaitCurrent();

    /** Returns once the changes made so far count for {@link #awaitCurrent} on every server. */
    void awaitSpread();
}
