package dev.tessera.system.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tessera.sandbox.process.ChildProcess;
import dev.tessera.sandbox.process.Launcher;
import dev.tessera.store.hadoop.HadoopClient;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The servers of one test class, each in a process of its own. Their folders and logs stay under target/fixtures. */
final class Sandboxes implements AutoCloseable {
    private final Path folder;
    private final List<ChildProcess> processes = new ArrayList<>();

    Sandboxes(String name) throws IOException {
        Path fixtures = Files.createDirectories(Path.of("target", "fixtures").toAbsolutePath());
        this.folder = Files.createTempDirectory(fixtures, name + "-");
    }

    Path folder(String name) throws IOException {
        return Files.createDirectories(folder.resolve(name));
    }

    /** Does not wait until it is ready. */
    ChildProcess start(String kind, Map<String, String> settings, Map<String, String> variables, String... options)
            throws IOException {
        Path own = folder(kind + "-" + processes.size());
        String[] arguments = Stream.concat(
                        Stream.concat(Stream.of("sandbox", kind, "--port=0", "--dir=" + own), Stream.of(options)),
                        settings.entrySet().stream().map(setting -> "--set=" + setting))
                .toArray(String[]::new);
        ChildProcess process = Launcher.current().start(own.resolve("output.log"), variables, arguments);
        processes.add(process);
        return process;
    }

    ChildProcess start(String kind) throws IOException {
        return start(kind, Map.of(), Map.of());
    }

    /** Writes a text file into HDFS or S3. */
    static void write(HadoopClient hadoop, String uri, String text) throws IOException {
        org.apache.hadoop.fs.Path path = new org.apache.hadoop.fs.Path(uri);
        hadoop.call(() -> {
            try (OutputStream out = hadoop.fileSystem(path).create(path)) {
                out.write(text.getBytes(UTF_8));
            }
            return true;
        });
    }

    @Override
    public void close() {
        processes.forEach(ChildProcess::kill);
    }
}
