package dev.tessera.http;

import com.google.common.base.Stopwatch;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The body of another server's reply. The HTTP client's own streams would wait for its next bytes for ever. */
final class RelayedBody implements Flow.Subscriber<List<ByteBuffer>> {
    /** For a connection that breaks between two servers that both live. */
    private static final Duration MAX_SILENCE = Duration.ofMinutes(15);

    private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();

    /** A piece is asked for only when the last has been written. An empty one stands for the end. */
    private final BlockingQueue<List<ByteBuffer>> arrived = new LinkedBlockingQueue<>();

    private volatile @Nullable Throwable failure;

    private RelayedBody() {}

    /** Fails unless the whole body has been copied. */
    static void copy(Flow.Publisher<List<ByteBuffer>> reply, OutputStream out, BooleanSupplier senderLives)
            throws IOException, InterruptedException {
        RelayedBody body = new RelayedBody();
        reply.subscribe(body);
        try {
            WritableByteChannel channel = Channels.newChannel(out);
            for (List<ByteBuffer> piece = body.next(senderLives); !piece.isEmpty(); piece = body.next(senderLives)) {
                for (ByteBuffer bytes : piece) {
                    channel.write(bytes);
                }
            }
        } finally {
            body.tell(Flow.Subscription::cancel);
        }
    }

    @Override
    public void onSubscribe(Flow.Subscription given) {
        subscription.complete(given);
    }

    @Override
    public void onNext(List<ByteBuffer> piece) {
        if (piece.isEmpty()) {
            tell(sender -> sender.request(1));
        } else {
            arrived.add(piece);
        }
    }

    @Override
    public void onError(Throwable cause) {
        failure = cause;
        onComplete();
    }

    @Override
    public void onComplete() {
        arrived.add(List.of());
    }

    private List<ByteBuffer> next(BooleanSupplier senderLives) throws IOException, InterruptedException {
        tell(sender -> sender.request(1));
        Stopwatch silence = Stopwatch.createStarted();
        do {
            List<ByteBuffer> piece = arrived.poll(1, TimeUnit.SECONDS);
            if (failure != null) {
                throw new IOException("The other server's reply was cut short", failure);
            }
            if (piece != null) {
                return piece;
            }
        } while (senderLives.getAsBoolean() && silence.elapsed().compareTo(MAX_SILENCE) < 0);
        throw new IOException("The other server fell silent in the middle of its reply");
    }

    private void tell(Consumer<Flow.Subscription> signal) {
        Future<?> unused = subscription.thenAccept(signal);
    }
}
