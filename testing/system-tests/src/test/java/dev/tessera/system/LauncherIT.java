package dev.tessera.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.sandbox.process.ChildProcess;
import dev.tessera.sandbox.process.Launcher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The launcher in a checkout of its own, where a script stands in for Maven and links to the real distribution. */
class LauncherIT {
    @TempDir
    Path folder;

    private Path checkout;
    private Launcher launcher;
    private int commands;

    @BeforeEach
    void checkOut() throws IOException {
        Path script = Launcher.current().script();
        checkout = folder.resolve("my checkout");
        for (String module : List.of(".", "cli", "deploy/demo")) {
            Files.createDirectories(checkout.resolve(module).resolve("src/main"));
            Files.createFile(checkout.resolve(module).resolve("pom.xml"));
        }
        Files.copy(
                script,
                Files.createDirectory(checkout.resolve("bin")).resolve("tessera"),
                StandardCopyOption.COPY_ATTRIBUTES);
        launcher = new Launcher(Files.createSymbolicLink(folder.resolve("link"), Path.of("my checkout/bin/tessera")));
        Path maven = Files.writeString(folder.resolve("mvn"), """
                #!/bin/sh
                [ -f broken ] && echo 'it does not compile' && exit 1
                echo build >> builds
                sleep 1
                mkdir -p target/dist && ln -sf '%s'/cli* target/dist && touch target/dist/built
                """.formatted(script.resolveSibling("../target/dist")));
        Files.setPosixFilePermissions(maven, PosixFilePermissions.fromString("rwx------"));
    }

    @Test
    void twoCommandsAtOnceBuildOnceAndOnlyAChangeBuildsAgain() throws Exception {
        for (ChildProcess command : List.of(start("--version"), start("--version"))) {
            assertThat(command.awaitSuccess()).containsPattern("Tessera \\d");
        }
        assertThat(start("--version").awaitSuccess()).hasLineCount(1);
        assertThat(Files.readAllLines(checkout.resolve("builds"))).hasSize(1);

        Files.setLastModifiedTime(checkout.resolve("target/dist/built"), FileTime.fromMillis(0));
        assertThat(start("--version").awaitSuccess()).contains("Building Tessera");
    }

    @Test
    void aFailedBuildIsShownAndAKilledOneBlocksNobody() throws Exception {
        Files.createFile(checkout.resolve("broken"));
        ChildProcess failed = start("--version");
        assertThatThrownBy(failed::awaitSuccess).hasMessageContainingAll("it does not compile", "build.log");

        Files.delete(checkout.resolve("broken"));
        Files.createSymbolicLink(
                checkout.resolve("target/build.lock"),
                Path.of(Long.toString(failed.handle().pid())));
        assertThat(start("--version").awaitSuccess()).containsPattern("Tessera \\d");
    }

    @Test
    void aClassArchiveServesACopyOfItsJdkAndNoOtherVersion() throws Exception {
        long archives = archivesAfterACommandOn("jdk", "17.0.1");
        assertThat(archivesAfterACommandOn("copy", "17.0.1")).isEqualTo(archives);
        assertThat(archivesAfterACommandOn("newer", "17.0.2")).isEqualTo(archives + 1);
    }

    private long archivesAfterACommandOn(String jdk, String version) throws Exception {
        Path bin = Files.createDirectories(folder.resolve(jdk).resolve("bin"));
        Path program = Files.writeString(bin.resolve("java"), "#!/bin/sh\necho " + version + "\n");
        Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwx------"));
        start(Map.of("JAVA_HOME", folder.resolve(jdk).toString()), "cubes").awaitSuccess();
        try (Stream<Path> files = Files.list(checkout.resolve("target/dist"))) {
            return files.filter(file -> file.toString().endsWith(".jsa")).count();
        }
    }

    private ChildProcess start(String... arguments) throws IOException {
        return start(Map.of(), arguments);
    }

    private ChildProcess start(Map<String, String> more, String... arguments) throws IOException {
        Map<String, String> variables = new HashMap<>(more);
        variables.put("PATH", folder + ":" + System.getenv("PATH"));
        return launcher.start(folder.resolve(++commands + ".log"), variables, arguments);
    }
}
