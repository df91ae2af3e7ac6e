package dev.tessera.pgwire.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A message from the client, read field by field. It is good until the next one is read. */
public final class Message {

    private final ByteBuffer body;

    Message(ByteBuffer body) {

        this.body = body;
    }

    public char character() {
        return (char) (need(1).get() & 0xff);
    }

    public int unsignedShort() {
        return need(Short.BYTES).getChar();
    }

    public int integer() {
        return need(Integer.BYTES).getInt();
    }

    /** Text that ends in a zero byte. */
    public String string() {
        int end = body.position();
        while (end < body.limit() && body.get(end) != 0) {
            end++;
        }
        String text = text(bytes(end - body.position()));
        character();
        return text;
    }

    /** Bytes that follow their count; null for a count of -1. */
    public @Nullable ByteBuffer value() {
        int length = integer();
        return length == -1 ? null : bytes(length);
    }

    public ByteBuffer rest() {
        return bytes(body.remaining());
    }

    public Formats formats() {
        boolean[] binary = new boolean[unsignedShort()];
        for (int index = 0; index < binary.length; index++) {
            int code = unsignedShort();
            if (code > 1) {
                throw SqlState.PROTOCOL_VIOLATION.error("Unknown format code " + code);
            }
            binary[index] = code == 1;
        }
        return new Formats(binary);
    }

    public static String text(ByteBuffer bytes) {
        int offset = bytes.arrayOffset() + bytes.position();
        if (!Utf8.isWellFormed(bytes.array(), offset, bytes.remaining())) {
            throw SqlState.CHARACTER_NOT_IN_REPERTOIRE.error("The text is not UTF-8, the server's only encoding");
        }
        return new String(bytes.array(), offset, bytes.remaining(), UTF_8);
    }

    private ByteBuffer bytes(int length) {
        ByteBuffer bytes = need(length).slice(body.position(), length);
        body.position(body.position() + length);
        return bytes;
    }

    private ByteBuffer need(int length) {
        if (length < 0 || body.remaining() < length) {
            throw SqlState.PROTOCOL_VIOLATION.error("A message ends before its fields do");
        }
        return body;
    }
}
