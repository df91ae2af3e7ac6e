package dev.tessera.store.cache;

import static dev.tessera.store.cache.BlockCache.BLOCK_BYTES;

import com.google.common.util.concurrent.Striped;
import dev.tessera.core.segment.Blob;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.locks.Lock;

/**
 * A remote blob read through a {@link BlockCache}. A miss fetches the blocks that the read needs, and as many further ones
 * as are cached just before it. So a lookup fetches one block, and a scan doubles its requests up to a stretch.
 */
final class CachedBlob implements Blob {
    private static final int MAX_STRETCH_BLOCKS = 32;
    /** Blocks read ahead must still be in the cache when their turn comes. */
    private static final int SLOTS_PER_STRETCH_BLOCK = 128;

    private static final int PARALLEL_FETCHES = 8;

    private final BlockCache cache;
    private final long high;
    private final long low;
    private final Blob remote;
    /** The blob is cut into stretches of this many blocks. No request spans two, and one thread at a time fetches from each. */
    private final int stretch;

    private final Striped<Lock> fetching = Striped.lock(PARALLEL_FETCHES);

    CachedBlob(BlockCache cache, long high, long low, Blob remote) {
        this.cache = cache;
        this.high = high;
        this.low = low;
        this.remote = remote;
        this.stretch = Math.max(1, Math.min(MAX_STRETCH_BLOCKS, cache.slots() / SLOTS_PER_STRETCH_BLOCK));
    }

    @Override
    public long length() {
        return remote.length();
    }

    @Override
    public ByteBuffer read(long offset, int length) {
        Objects.checkFromIndexSize(offset, length, length());
        byte[] bytes = new byte[length];
        for (int done = 0; done < length; ) {
            int copied = copy(offset + done, bytes, done);
            done += copied > 0 ? copied : fetch(offset + done, bytes, done);
        }
        return ByteBuffer.wrap(bytes);
    }

    @Override
    public ByteBuffer reread(long offset, int length) {
        for (int block = blockAt(offset); block <= blockAt(offset + length - 1); block++) {
            cache.drop(id(block));
        }
        return read(offset, length);
    }

    /** Fills the target from {@code at} as far as one cached block goes, and returns how many bytes that was. */
    private int copy(long offset, byte[] target, int at) {
        int from = (int) (offset % BLOCK_BYTES);
        int count = Math.min(target.length - at, BLOCK_BYTES - from);
        return cache.copy(id(blockAt(offset)), from, target, at, count) ? count : 0;
    }

    /** The same, as far as one request goes. */
    private int fetch(long offset, byte[] target, int at) {
        int first = blockAt(offset);
        Lock lock = fetching.getAt(first / stretch % PARALLEL_FETCHES);
        lock.lock();
        try {
            int fetchedMeanwhile = copy(offset, target, at);
            if (fetchedMeanwhile > 0) {
                return fetchedMeanwhile;
            }
            int end = endOfRequest(first, blockAt(offset + target.length - at - 1));
            long start = first * (long) BLOCK_BYTES;
            int size = (int) (Math.min(end * (long) BLOCK_BYTES, length()) - start);
            ByteBuffer fetched = remote.read(start, size);
            for (int from = 0; from < size; from += BLOCK_BYTES) {
                cache.add(id(first + from / BLOCK_BYTES), fetched.slice(from, Math.min(BLOCK_BYTES, size - from)));
            }
            int skipped = (int) (offset - start);
            int count = Math.min(target.length - at, size - skipped);
            fetched.get(skipped, target, at, count);
            return count;
        } finally {
            lock.unlock();
        }
    }

    private int endOfRequest(int first, int lastNeeded) {
        int behind = 0;
        while (behind < Math.min(first, stretch) && cache.holds(id(first - behind - 1))) {
            behind++;
        }
        int limit = Math.min(Math.max(lastNeeded + 1, first + behind), (first / stretch + 1) * stretch);
        int end = first + 1;
        while (end < limit && !cache.holds(id(end))) {
            end++;
        }
        return end;
    }

    private BlockId id(int block) {
        return new BlockId(high, low, block);
    }

    private static int blockAt(long offset) {
        return Math.toIntExact(offset / BLOCK_BYTES);
    }
}
