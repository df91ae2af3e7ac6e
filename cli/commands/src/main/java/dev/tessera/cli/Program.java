package dev.tessera.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import dev.tessera.cli.output.TerminalText;
import dev.tessera.core.TesseraException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** How every command reads its arguments and reports a failure, whichever JVM it runs in. */
public final class Program {
    private Program() {}

    /** Runs a picocli command on the process's own streams, and ends the process with its exit code. */
    @SuppressWarnings("SystemExitOutsideMain") // It is the body of every main method.
    public static void exit(Object command, String... arguments) {
        System.exit(run(command, writer(FileDescriptor.out), writer(FileDescriptor.err), arguments));
    }

    /** Returns 0 for success, 1 for a failure and 2 for a mistake in the arguments. */
    public static int run(Object command, PrintWriter out, PrintWriter err, String... arguments) {
        try {
            return new CommandLine(command)
                    .setOut(out)
                    .setErr(err)
                    .setExpandAtFiles(false)
                    .setCaseInsensitiveEnumValuesAllowed(true)
                    .setUsageHelpWidth(100)
                    .setParameterExceptionHandler((mistake, given) -> explain(mistake, err))
                    .setExecutionExceptionHandler((failure, line, parsed) -> {
                        out.flush();
                        report(failure, err);
                        return ExitCode.SOFTWARE;
                    })
                    .execute(arguments);
        } finally {
            out.flush();
            err.flush();
        }
    }

    /** Prints a failure as a message, never as a stack trace. */
    public static void report(Exception failure, PrintWriter err) {
        err.println("error: " + TerminalText.lines(describe(failure)));
        err.flush();
    }

    private static int explain(ParameterException mistake, PrintWriter err) {
        err.println("error: " + TerminalText.lines(String.valueOf(mistake.getMessage())));
        UnmatchedArgumentException.printSuggestions(mistake, err);
        err.println("See '" + mistake.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
        return ExitCode.USAGE;
    }

    private static String describe(Exception failure) {
        if (failure instanceof TesseraException known) {
            return known.getMessage();
        }
        Throwable cause = Throwables.getRootCause(failure);
        if (cause instanceof NoSuchFileException missing) {
            return missing.getFile() + " does not exist";
        }
        if (cause instanceof AccessDeniedException denied) {
            return "permission denied on " + denied.getFile();
        }
        if (cause instanceof FileAlreadyExistsException existing) {
            return existing.getFile() + " already exists";
        }
        return Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
    }

    /** Bypasses {@code System.out}, which would hide a closed pipe. */
    private static PrintWriter writer(FileDescriptor descriptor) {
        return new PrintWriter(new OutputStreamWriter(new FileOutputStream(descriptor), UTF_8));
    }
}
