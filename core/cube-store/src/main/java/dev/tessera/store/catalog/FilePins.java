package dev.tessera.store.catalog;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;

/**
 * Keeps files from being collected under queries and jobs. A pin is taken before the catalog is read or a file is
 * written. A file that was unreferenced at some {@link #mark} is of use only to pins older than that, and to other
 * servers whose {@link #oldestRead} is below the revision of that moment.
 */
public final class FilePins {
    private final LongSupplier revision;
    private final LongUnaryOperator oldestReadElsewhere;
    private final AtomicLong sequence = new AtomicLong();

    /** By number, the catalog's revision when each pin was taken. */
    private final Map<Long, Long> held = new ConcurrentHashMap<>();

    /** By revision, its first mark, for as long as another server may be reading something older. */
    private final NavigableMap<Long, Long> marks = new TreeMap<>();

    public interface Pin extends AutoCloseable {
        @Override
        void close();
    }

    /** See {@link Journal#oldestRead}. */
    FilePins(LongSupplier revision, LongUnaryOperator oldestReadElsewhere) {
        this.revision = revision;
        this.oldestReadElsewhere = oldestReadElsewhere;
    }

    public Pin hold() {
        long number = sequence.incrementAndGet();
        held.put(number, revision.getAsLong());
        return () -> held.remove(number);
    }

    /** A point that every pin so far comes before. */
    public synchronized long mark() {
        long mark = sequence.incrementAndGet();
        marks.putIfAbsent(revision.getAsLong(), mark);
        return mark;
    }

    /** Marks below this have no open pin before them, in any server. */
    public synchronized long horizon() {
        if (!marks.isEmpty()) {
            marks.headMap(oldestReadElsewhere.applyAsLong(marks.lastKey()), true)
                    .clear();
        }
        return Stream.concat(held.keySet().stream(), marks.values().stream())
                .min(Long::compare)
                .orElse(Long.MAX_VALUE);
    }

    /** No pin of this server, open or yet to be taken, reads a revision below this. */
    public long oldestRead() {
        long current = revision.getAsLong();
        return held.values().stream().reduce(current, Math::min);
    }
}
