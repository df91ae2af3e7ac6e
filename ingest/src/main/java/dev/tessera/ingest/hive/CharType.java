package dev.tessera.ingest.hive;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code CHAR(n)} or {@code VARCHAR(n)}. Hive truncates a longer value to n characters, and ignores the spaces that end a CHAR. */
record CharType(int length, boolean padded) {
    private static final Pattern TYPE = Pattern.compile("(?i)(var)?char\\((\\d{1,9})\\)");

    /** Null for any other type. */
    static @Nullable CharType of(String hiveType) {
        Matcher type = TYPE.matcher(hiveType);
        return type.matches() ? new CharType(Integer.parseInt(type.group(2)), type.group(1) == null) : null;
    }

    /** Where the value ends in this UTF-8. */
    int end(byte[] text, int from, int to) {
        int end = to;
        if (to - from > length) {
            end = from;
            for (int characters = 0; end < to && characters < length; characters++) {
                do {
                    end++;
                } while (end < to && (text[end] & 0xC0) == 0x80);
            }
        }
        while (padded && end > from && text[end - 1] == ' ') {
            end--;
        }
        return end;
    }

    String valueOf(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return new String(bytes, 0, end(bytes, 0, bytes.length), UTF_8);
    }
}
