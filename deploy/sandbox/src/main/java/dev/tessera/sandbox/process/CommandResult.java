package dev.tessera.sandbox.process;

import dev.tessera.cli.Program;
import dev.tessera.cli.api.ServerLocation;
import dev.tessera.cli.command.Environment;
import dev.tessera.cli.command.TesseraCommand;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;

/** The outcome of a client command that ran in this JVM. */
public record CommandResult(int exitCode, String out, String err) {
    public static CommandResult run(ServerLocation server, String... arguments) {
        return run(Map.of("TESSERA_URL", server.url(), "TESSERA_TOKEN", server.token()), arguments);
    }

    public static CommandResult run(Map<String, String> variables, String... arguments) {
        Environment environment = new Environment(variables, InputStream.nullInputStream(), "");
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int exitCode = Program.run(
                TesseraCommand.of(environment, arguments), new PrintWriter(out), new PrintWriter(err), arguments);
        return new CommandResult(exitCode, out.toString(), err.toString());
    }

    /** The standard output, or the command's error as an exception. */
    public String outOrThrow() {
        if (exitCode != 0) {
            throw new TesseraException(ErrorCode.INTERNAL, err.strip().replaceFirst("^error: ", ""));
        }
        return out;
    }
}
