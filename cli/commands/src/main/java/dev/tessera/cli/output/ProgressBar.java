package dev.tessera.cli.output;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintWriter;
import java.util.Locale;

/** One line of a terminal, redrawn as a job advances and wiped when it ends. */
public final class ProgressBar implements AutoCloseable {
    private static final int BAR_WIDTH = 20;
    private static final String WIPE_LINE = "\r\033[K";
    // A line that wrapped could not be redrawn.
    private static final String WRAP_OFF = "\033[?7l";
    private static final String WRAP_ON = "\033[?7h";

    private final PrintWriter terminal;

    public ProgressBar(PrintWriter terminal) {
        this.terminal = terminal;
    }

    public void show(JsonNode job) {
        long total = job.path("total").asLong();
        long done = Math.min(job.path("done").asLong(), total);
        long rows = job.path("rows").asLong();
        int filled = total == 0 ? 0 : (int) (done * BAR_WIDTH / total);
        StringBuilder line = new StringBuilder("[" + "#".repeat(filled) + ".".repeat(BAR_WIDTH - filled) + "] ");
        if (total > 0) {
            line.append(done).append('/').append(total).append("  ");
        }
        if (rows > 0) {
            line.append(String.format(Locale.ROOT, "%,d rows  ", rows));
        }
        line.append(TerminalText.line(job.path("step").asText(job.path("state").asText())));
        terminal.print(WIPE_LINE + WRAP_OFF + line + WRAP_ON);
        terminal.flush();
    }

    @Override
    public void close() {
        terminal.print(WIPE_LINE);
        terminal.flush();
    }
}
