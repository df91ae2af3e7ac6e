package dev.tessera.store.stream;

/**
 * What shows that a partition's log is still the one that a stream has read, however far it has grown since.
 *
 * @param leaderEpoch Kafka's, at the stream's offset; negative if the broker keeps none
 * @param lastRecord the offset of the last record counted or skipped; negative if the stream has been moved since
 * @param checksum of that record's timestamp and value
 * @param latestTimestamp Kafka's; no record that was ever counted in the partition has a later one
 */
public record LogFingerprint(int leaderEpoch, long lastRecord, long checksum, long latestTimestamp) {
    /** Of a partition from which nothing has been counted. */
    public static final LogFingerprint NONE = new LogFingerprint(-1, -1, 0, -1);

    public LogFingerprint atEpoch(int epoch) {
        return new LogFingerprint(epoch, lastRecord, checksum, latestTimestamp);
    }

    /** The fingerprint once the stream has gone on to a later one. */
    public LogFingerprint then(LogFingerprint later) {
        return new LogFingerprint(
                later.leaderEpoch, later.lastRecord, later.checksum, Math.max(latestTimestamp, later.latestTimestamp));
    }

    /** What still holds once the stream has been moved to another offset. */
    public LogFingerprint moved() {
        return new LogFingerprint(NONE.leaderEpoch, NONE.lastRecord, NONE.checksum, latestTimestamp);
    }
}
