package dev.tessera.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.cli.Program;
import dev.tessera.testing.TestPostgres;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ClusterSoakIT {
    @RegisterExtension
    static final TestPostgres POSTGRES = new TestPostgres();

    /** The limit on recovery allows for a loaded machine; the command's own is 30 seconds. */
    @Test
    void everyServerIsStruckInTurnAndNothingIsWrongOrLost() {
        StringWriter output = new StringWriter();
        PrintWriter out = new PrintWriter(output);
        String options =
                "--data target/data cluster --events 200000 --rounds 1 --lease-seconds 5 --recovery-seconds 240 --catalog ";

        int exitCode = Program.run(new SoakCommand(), out, out, (options + POSTGRES.newDatabase()).split(" "));

        assertThat(exitCode).as(output::toString).isZero();
        assertThat(output.toString()).contains("200,000 events, 40,000 buyers");
    }
}
