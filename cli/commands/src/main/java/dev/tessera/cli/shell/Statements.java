package dev.tessera.cli.shell;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Cuts lines of SQL into statements, at the semicolons that are outside quotes and comments. */
public final class Statements {
    private final StringBuilder current = new StringBuilder();
    /** What would end the open quote or comment; empty outside them. */
    private String closer = "";

    private boolean hasCode;

    /** Returns the statements that this line completes, without their semicolons. */
    public List<String> addLine(String text) {
        String line = text + "\n";
        List<String> complete = new ArrayList<>();
        for (int index = 0; index < line.length(); ) {
            if (closer.isEmpty() && line.charAt(index) == ';') {
                unfinished().ifPresent(complete::add);
                clear();
                index++;
            } else {
                int end = index + consume(line, index);
                current.append(line, index, end);
                index = end;
            }
        }
        return complete;
    }

    /** The statement that has begun and has no semicolon yet. */
    public Optional<String> unfinished() {
        return hasCode || !closer.isEmpty() ? Optional.of(current.toString().strip()) : Optional.empty();
    }

    private void clear() {
        current.setLength(0);
        closer = "";
        hasCode = false;
    }

    /** Notes what opens or closes at the index, and returns its length. */
    private int consume(String line, int index) {
        if (!closer.isEmpty()) {
            if (!line.startsWith(closer, index)) {
                return 1;
            }
            int length = closer.length();
            closer = "";
            return length;
        }
        if (line.startsWith("--", index) || line.startsWith("/*", index)) {
            closer = line.charAt(index) == '-' ? "\n" : "*/";
            return 2;
        }
        char character = line.charAt(index);
        if (character == '\'' || character == '"' || character == '`') {
            closer = String.valueOf(character);
        }
        hasCode |= !Character.isWhitespace(character);
        return 1;
    }
}
