package dev.tessera.core.segment;

/** Where a chunk lies in a part. */
record Extent(long offset, int length) {
    static Extent read(ChunkReader in) {
        return new Extent(in.number(), in.count());
    }

    void write(ChunkWriter out) {
        out.putNumber(offset);
        out.putNumber(length);
    }
}
