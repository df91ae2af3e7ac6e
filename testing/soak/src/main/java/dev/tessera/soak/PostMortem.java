package dev.tessera.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Prints what the processes of a soak were doing when it stalled, since CI keeps nothing but its output. */
record PostMortem(Path folder, PrintWriter out) {
    private static final int LOGS = 6;
    private static final int LOG_LINES = 80;
    private static final Duration DUMP_WAIT = Duration.ofSeconds(30);

    interface Run {
        void run() throws IOException, InterruptedException;
    }

    /** The processes must still be there when the run throws. */
    void watch(Run run) throws IOException, InterruptedException {
        try {
            run.run();
        } catch (ClusterProcesses.Stall stall) {
            print();
            throw stall;
        }
    }

    private void print() throws IOException, InterruptedException {
        for (ProcessHandle process : ProcessHandle.current().descendants().toList()) {
            String command = process.info().commandLine().orElse("");
            // The shell that ties a child to its parent has the same arguments.
            if (process.info().command().orElse("").endsWith("/java")
                    && (command.contains("server-program") || command.contains("TaskManagerRunner"))) {
                out.printf("--- Threads of process %d: %s%n%s%n", process.pid(), command, threadsOf(process));
            }
        }
        try (Stream<Path> files =
                Files.find(folder, 2, (file, attributes) -> file.toString().endsWith(".log"))) {
            for (Path log : files.sorted(
                            Comparator.comparingLong(file -> -file.toFile().lastModified()))
                    .limit(LOGS)
                    .toList()) {
                List<String> lines =
                        new String(Files.readAllBytes(log), UTF_8).lines().toList();
                out.println("--- The end of " + log);
                lines.subList(Math.max(0, lines.size() - LOG_LINES), lines.size())
                        .forEach(out::println);
            }
        }
        out.flush();
    }

    private String threadsOf(ProcessHandle process) throws IOException, InterruptedException {
        Path dump = folder.resolve(process.pid() + ".threads");
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        Process dumping = new ProcessBuilder(jcmd, Long.toString(process.pid()), "Thread.print", "-l")
                .redirectErrorStream(true)
                .redirectOutput(dump.toFile())
                .start();
        if (!dumping.waitFor(DUMP_WAIT.toSeconds(), TimeUnit.SECONDS)) {
            dumping.destroyForcibly();
            return "It gave no dump within " + DUMP_WAIT.toSeconds() + " s.";
        }
        return new String(Files.readAllBytes(dump), UTF_8);
    }
}
