package dev.tessera.cli.kylin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tessera.cli.Program;
import dev.tessera.cli.output.TerminalText;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Converts each cube on its own, so that one broken descriptor does not hold back the others. */
@Command(name = "import-kylin", description = "Turn the metadata of Kylin 2.x or 3.x into cube files.")
public final class ImportKylinCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "DIR", description = "A backup of Kylin's metadata: the folder that holds cube_desc.")
    Path folder;

    @Option(names = "--out", required = true, paramLabel = "DIR", description = "Where to write the cube files.")
    Path out;

    @Option(
            names = "--metastore",
            paramLabel = "URI",
            description =
                    "The Hive Metastore, which Kylin's metadata does not name. Default: " + TableDraft.LOCAL_METASTORE)
    @Nullable
    String metastore;

    @Option(names = "--force", description = "Replace cube files that exist and differ.")
    boolean force;

    @Override
    public Integer call() throws IOException {
        KylinMetadata metadata = new KylinMetadata(folder);
        PrintWriter report = spec.commandLine().getOut();
        Files.createDirectories(out);
        int exitCode = ExitCode.OK;
        for (String name : metadata.cubeNames()) {
            try {
                convert(metadata, name, report);
            } catch (TesseraException e) {
                report.flush();
                Program.report(
                        new TesseraException(e.code(), name + " was not converted: " + e.getMessage(), e),
                        spec.commandLine().getErr());
                exitCode = ExitCode.SOFTWARE;
            }
        }
        return exitCode;
    }

    private void convert(KylinMetadata metadata, String name, PrintWriter report) throws IOException {
        if (metadata.descriptor(name).path("is_draft").asBoolean()) {
            report.println("Skipped " + TerminalText.line(name) + ", a draft.");
            return;
        }
        CubeDraft cube = new CubeDraft(metadata, name, metastore);
        String text = cube.cubeFile();
        Path file = out.resolve(cube.name() + ".yaml");
        if (!force && Files.exists(file) && !Arrays.equals(Files.readAllBytes(file), text.getBytes(UTF_8))) {
            throw new TesseraException(ErrorCode.CONFLICT, file + " exists and differs. --force replaces it.");
        }
        Files.writeString(file, text);
        report.println("Wrote " + file);
        cube.notes().forEach(note -> report.println("  - " + TerminalText.line(note)));
    }
}
