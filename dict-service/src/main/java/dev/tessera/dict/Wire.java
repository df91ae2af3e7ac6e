package dev.tessera.dict;

import static com.google.common.base.Preconditions.checkState;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.column.BytesVector;
import java.nio.ByteBuffer;

/**
 * The dictionary service's messages.
 *
 * <h2>Format, big-endian</h2>
 *
 * <pre>
 * request: its kind (1 byte: 1 gives new values an id, 2 only finds), whether another server forwarded it (1), the
 *            incarnation that the caller's earlier ids came from or 0 (8), the values as a {@link ValueBlock}
 * reply:   the incarnation or 0 if there is no such dictionary (8), each value's id or -1 if it has none (8)
 * </pre>
 */
final class Wire {
    private static final byte ASSIGN = 1;
    private static final byte FIND = 2;
    private static final int HEADER_BYTES = 10;

    private Wire() {}

    record Request(boolean assigns, boolean forwarded, long incarnation, BytesVector values) {
        static Request read(byte[] bytes) {
            if (bytes.length < HEADER_BYTES || (bytes[0] != ASSIGN && bytes[0] != FIND)) {
                throw new TesseraException(ErrorCode.INVALID_REQUEST, "Not a dictionary request of this release");
            }
            ByteBuffer in = ByteBuffer.wrap(bytes).position(1);
            return new Request(
                    bytes[0] == ASSIGN,
                    in.get() != 0,
                    in.getLong(),
                    ValueBlock.read(in.slice(), ErrorCode.INVALID_REQUEST));
        }

        byte[] bytes() {
            ByteBuffer out = ByteBuffer.allocate(HEADER_BYTES + ValueBlock.size(values));
            out.put(assigns ? ASSIGN : FIND).put((byte) (forwarded ? 1 : 0)).putLong(incarnation);
            ValueBlock.write(values, out.slice());
            return out.array();
        }
    }

    record Reply(long incarnation, long[] ids) {
        static Reply read(byte[] bytes, int count) {
            checkState(bytes.length == Long.BYTES * (count + 1), "a reply must have an id for each value");
            ByteBuffer in = ByteBuffer.wrap(bytes);
            Reply reply = new Reply(in.getLong(), new long[count]);
            in.asLongBuffer().get(reply.ids);
            return reply;
        }

        byte[] bytes() {
            ByteBuffer out = ByteBuffer.allocate(Long.BYTES * (ids.length + 1));
            out.putLong(incarnation).asLongBuffer().put(ids);
            return out.array();
        }
    }
}
