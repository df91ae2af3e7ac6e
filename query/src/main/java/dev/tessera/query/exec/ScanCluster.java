package dev.tessera.query.exec;

import java.util.Optional;

/** Other machines that can read a large scan of files and fold its rows. Safe for many threads. */
public interface ScanCluster {
    ScanCluster NONE = new ScanCluster() {
        @Override
        public boolean takes(long bytes) {
            return false;
        }

        @Override
        public Optional<Read> run(PartialScan scan, Bindings bindings, Receiver receiver) {
            return Optional.empty();
        }
    };

    /** How much was read of the files. */
    record Read(long rows, long bytes) {}

    /** The query's end of a run. */
    interface Receiver {
        /** A batch of the partial step, as {@link PartialScan#run} gives it. For any thread. */
        void add(byte[] batch);

        /** Called often by the thread that waits. It throws to end the run. */
        void check();
    }

    /** Whether a scan of this size should go there now. */
    boolean takes(long bytes);

    /** Returns once the receiver has the batches of every split, each once. After a failure it returns nothing, and they are void. */
    Optional<Read> run(PartialScan scan, Bindings bindings, Receiver receiver);
}
