package dev.tessera.sandbox.process;

import dev.tessera.cli.Program;
import dev.tessera.cli.command.Environment;
import dev.tessera.cli.command.TesseraCommand;
import dev.tessera.client.ServerAddress;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** The outcome of a client command that ran in this JVM. */
public record CommandResult(int exitCode, String out, String err) {
    public static CommandResult run(ServerAddress server, String... arguments) {
        Map<String, String> variables =
                new HashMap<>(Map.of("TESSERA_URL", server.url(), "TESSERA_TOKEN", server.token()));
        String certificate = server.certificate();
        if (certificate == null) {
            return run(variables, arguments);
        }
        try {
            Path file = Files.writeString(Files.createTempFile("tessera-", ".crt"), certificate);
            try {
                variables.put("TESSERA_CERTIFICATE", file.toString());
                return run(variables, arguments);
            } finally {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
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
