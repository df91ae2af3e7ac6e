package dev.tessera.core.aggregate;

import dev.tessera.core.column.CollectionVector;
import java.nio.ByteBuffer;

/** A DataSketches sketch in its compact form. */
record SketchBytes(byte[] bytes) implements CollectionVector.Summary {
    static SketchBytes copyOf(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(buffer.position(), bytes);
        return new SketchBytes(bytes);
    }

    @Override
    public ByteBuffer serialized() {
        return ByteBuffer.wrap(bytes);
    }

    @Override
    public long memoryBytes() {
        return bytes.length;
    }
}
