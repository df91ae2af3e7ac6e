package dev.tessera.sql.dialect;

import dev.tessera.core.SpecificCode;
import dev.tessera.core.TesseraException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads PostgreSQL's text for an array of one dimension: <code>{a,"b, c",NULL}</code>. */
public final class ArrayText {
    private static final Pattern ELEMENT = Pattern.compile(
            "\\G\\s*+(?:\"(?<quoted>(?:[^\"\\\\]++|\\\\.)*+)\"|(?<bare>(?:\\s*+(?:[^\\s\"\\\\,{}]++|\\\\.))++))\\s*+(?:,(?!\\z)|\\z)",
            Pattern.DOTALL);
    private static final Pattern ESCAPED = Pattern.compile("\\\\(.)", Pattern.DOTALL);
    private static final int SHOWN_CHARACTERS = 100;

    private ArrayText() {}

    public static List<@Nullable String> elements(String text) {
        String braced = text.strip();
        if (!braced.startsWith("{") || !braced.endsWith("}")) {
            throw unreadable(text);
        }
        String list = braced.substring(1, braced.length() - 1);
        List<@Nullable String> elements = new ArrayList<>();
        Matcher element = ELEMENT.matcher(list);
        for (int read = list.isBlank() ? list.length() : 0; read < list.length(); read = element.end()) {
            if (!element.region(read, list.length()).lookingAt()) {
                throw unreadable(text);
            }
            String bare = element.group("bare");
            elements.add(
                    "NULL".equalsIgnoreCase(bare)
                            ? null
                            : ESCAPED.matcher(bare == null ? element.group("quoted") : bare)
                                    .replaceAll("$1"));
        }
        return elements;
    }

    private static TesseraException unreadable(String text) {
        return new TesseraException(
                SpecificCode.UNREADABLE_TEXT,
                "Cannot read '" + StringUtils.abbreviate(text, SHOWN_CHARACTERS) + "' as an array such as {1,2,3}");
    }
}
