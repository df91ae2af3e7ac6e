package dev.tessera.cli.command;

import java.io.InputStream;
import java.util.Map;

/**
 * What a command knows of its process.
 *
 * @param terminals the numbers of the standard streams that are terminals, such as "012"; the launcher finds them out
 *     because Java cannot tell them apart
 */
public record Environment(Map<String, String> variables, InputStream input, String terminals) {
    static Environment ofProcess() {
        return new Environment(System.getenv(), System.in, System.getProperty("tessera.terminals", ""));
    }

    boolean inputIsTerminal() {
        return terminals.contains("0");
    }

    boolean outputIsTerminal() {
        return terminals.contains("1");
    }

    boolean errorIsTerminal() {
        return terminals.contains("2");
    }
}
