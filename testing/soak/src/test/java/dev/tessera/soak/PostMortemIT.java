package dev.tessera.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.sandbox.process.ChildProcess;
import dev.tessera.sandbox.process.Launcher;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PostMortemIT {
    @Test
    void aStallPrintsTheServersThreadsAndLog(@TempDir Path folder) throws Exception {
        StringWriter output = new StringWriter();
        Path home = folder.resolve("home");
        try (ChildProcess server = Launcher.current().startServer(home, folder.resolve("server-1.log"))) {
            server.awaitServer(home);

            assertThatThrownBy(() -> new PostMortem(folder, new PrintWriter(output)).watch(() -> {
                        throw new ClusterProcesses.Stall("Waited for nothing");
                    }))
                    .hasMessage("Waited for nothing");
        }
        assertThat(output.toString())
                .contains("\"stream supervision\"", "The end of " + folder.resolve("server-1.log"));
    }
}
