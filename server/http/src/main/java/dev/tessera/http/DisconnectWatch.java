package dev.tessera.http;

import io.javalin.http.Context;
import java.io.IOException;
import java.time.Duration;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.thread.Scheduler;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Notices a client that hangs up while its answer is worked out. Jetty reads nothing from a connection during a request, so
 * it would find out only on writing the answer.
 */
public final class DisconnectWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DisconnectWatch.class);
    private static final Duration INTERVAL = Duration.ofMillis(250);

    private final Request request;
    private final Runnable onDisconnect;
    private Scheduler.@Nullable Task next;

    private DisconnectWatch(Request request, Runnable onDisconnect) {
        this.request = request;
        this.onDisconnect = onDisconnect;
    }

    /** The request's body must have been read. */
    public static DisconnectWatch start(Context context, Runnable onDisconnect) {
        DisconnectWatch watch =
                new DisconnectWatch(ServletContextRequest.getServletContextRequest(context.req()), onDisconnect);
        watch.schedule();
        return watch;
    }

    @Override
    public synchronized void close() {
        if (next != null) {
            next.cancel();
            next = null;
        }
    }

    private synchronized void schedule() {
        next = request.getComponents().getScheduler().schedule(this::probe, INTERVAL);
    }

    private synchronized void probe() {
        if (next == null) {
            return;
        }
        EndPoint connection = request.getConnectionMetaData().getConnection().getEndPoint();
        int read = read(connection);
        if (read < 0) {
            onDisconnect.run();
        } else if (read == 0) {
            schedule();
        } else {
            // That byte began a pipelined request, which its client sends again when the connection ends.
            Request.addCompletionListener(request, failure -> connection.close());
        }
    }

    private static int read(EndPoint connection) {
        try {
            return connection.fill(BufferUtil.allocate(1));
        } catch (IOException e) {
            LOG.debug("A client's connection broke", e);
            return -1;
        }
    }
}
