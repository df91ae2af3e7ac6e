package dev.tessera.cli.output;

import java.util.HexFormat;
import java.util.stream.Collectors;
import org.jline.utils.WCWidth;

/** Makes text from data safe to show: nothing in it can move the cursor, recolour or reorder a terminal. */
public final class TerminalText {
    private TerminalText() {}

    /** The text on one line, with control characters escaped. */
    public static String line(String text) {
        if (isPlain(text)) {
            return text;
        }
        StringBuilder safe = new StringBuilder(text.length());
        for (int index = 0; index < text.length(); index++) {
            char character = text.charAt(index);
            switch (character) {
                case '\n' -> safe.append("\\n");
                case '\r' -> safe.append("\\r");
                case '\t' -> safe.append("\\t");
                default -> {
                    if (isControl(character)) {
                        safe.append("\\u").append(HexFormat.of().toHexDigits(character));
                    } else {
                        safe.append(character);
                    }
                }
            }
        }
        return safe.toString();
    }

    /** Like {@link #line}, but keeps the line breaks of a message. */
    public static String lines(String text) {
        return text.lines().map(TerminalText::line).collect(Collectors.joining("\n"));
    }

    /** The terminal cells that safe text takes: two for a wide character, none for a combining one. */
    public static int width(String safe) {
        if (isPlain(safe)) {
            return safe.length();
        }
        int width = 0;
        for (int index = 0; index < safe.length(); ) {
            int codePoint = safe.codePointAt(index);
            width += codePoint < 0x7f ? 1 : Math.max(0, WCWidth.wcwidth(codePoint));
            index += Character.charCount(codePoint);
        }
        return width;
    }

    private static boolean isPlain(String text) {
        for (int index = 0; index < text.length(); index++) {
            char character = text.charAt(index);
            if (character < ' ' || character > '~') {
                return false;
            }
        }
        return true;
    }

    /** C0 and C1 controls, line separators, and the overrides and isolates of writing direction. */
    static boolean isControl(int character) {
        return Character.isISOControl(character)
                || (character >= 0x2028 && character <= 0x202e)
                || (character >= 0x2066 && character <= 0x2069);
    }
}
