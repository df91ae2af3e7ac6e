package dev.tessera.sandbox.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tessera.client.ServerAddress;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A command that a {@link Launcher} started. Every wait fails with the end of its output if it dies first. */
public final class ChildProcess implements AutoCloseable {
    private static final Pattern READY = Pattern.compile("(?m)^ready (\\S+)\\n");
    private static final Duration TIMEOUT = Duration.ofMinutes(3);
    private static final Duration SHUTDOWN = Duration.ofSeconds(15);
    private static final int QUOTED_CHARACTERS = 2000;

    private final String name;
    private final Process process;
    private final Path log;

    ChildProcess(String name, Process process, Path log) {
        this.name = name;
        this.process = process;
        this.log = log;
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    /** All that it has printed. */
    public String output() {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The address that a sandbox prints once it is ready. */
    public String awaitAddress() throws InterruptedException {
        return awaitOutput(READY).group(1);
    }

    public Matcher awaitOutput(Pattern pattern) throws InterruptedException {
        Matcher matcher = pattern.matcher("");
        await(() -> matcher.reset(output()).find());
        return matcher;
    }

    public ServerAddress awaitServer(Path home) throws InterruptedException {
        await(() -> Files.exists(ServerAddress.addressFile(home)));
        return ServerAddress.inHome(home);
    }

    /** Waits for a command that ends by itself, and returns its output. */
    public String awaitSuccess() throws InterruptedException {
        if (!process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS) || process.exitValue() != 0) {
            throw failure("did not succeed");
        }
        return output();
    }

    public void checkAlive() {
        if (!process.isAlive()) {
            throw failure("has ended");
        }
    }

    /** Ends it as a crash would, with SIGKILL. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** Asks it to end, and kills it if it does not. */
    @Override
    public void close() {
        // Process.destroy would also close the pipe, which kills at once.
        handle().destroy();
        process.onExit()
                .completeOnTimeout(process, SHUTDOWN.toSeconds(), TimeUnit.SECONDS)
                .join();
        kill();
    }

    public void await(BooleanSupplier ready) throws InterruptedException {
        long start = System.nanoTime();
        while (!ready.getAsBoolean()) {
            checkAlive();
            if (System.nanoTime() - start > TIMEOUT.toNanos()) {
                throw failure("is not ready after " + TIMEOUT.toMinutes() + " minutes");
            }
            Thread.sleep(50);
        }
    }

    private TesseraException failure(String what) {
        String output = output();
        String end = output.substring(Math.max(0, output.length() - QUOTED_CHARACTERS));
        return new TesseraException(ErrorCode.UNAVAILABLE, "'" + name + "' " + what + ". Its last output:\n" + end);
    }
}
