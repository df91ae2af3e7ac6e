package dev.tessera.store.catalog;

import org.jdbi.v3.core.Handle;

/** What ties the one server that writes the catalog to those that follow it. Changes are numbered by revision, from 1. */
public interface Journal {
    /** For a catalog that one process has to itself. */
    Journal NONE = new Journal() {
        @Override
        public void admit(Handle transaction) {}

        @Override
        public void ended() {}

        @Override
        public long append(Handle transaction, Change change) {
            return 0;
        }

        @Override
        public void awaitWriter(Handle handle) {}

        @Override
        public long revision(Handle handle) {
            return 0;
        }

        @Override
        public long oldestRead(long wanted) {
            return Long.MAX_VALUE;
        }
    };

    /** Starts each transaction. Throws unless this server may write, and keeps all other writers out until the end. */
    void admit(Handle transaction);

    /** Follows each transaction, whatever its outcome. */
    void ended();

    /** Returns the change's revision. */
    long append(Handle transaction, Change change);

    /** Returns once a transaction whose outcome is unknown has ended, one way or the other. */
    void awaitWriter(Handle handle);

    /** That of the latest change. */
    long revision(Handle handle);

    /** The oldest revision that a query on another server may be reading. Waits briefly for it to reach the one wanted. */
    long oldestRead(long wanted);
}
