package dev.tessera.pgwire.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class MessageReaderTest {
    private static final byte[] SYNC = {'S', 0, 0, 0, 4};

    @Test
    @Timeout(60)
    void noticesAHangUpBehindWaitingMessagesAndLosesNone() throws IOException {
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket client = new Socket(listener.getInetAddress(), listener.getLocalPort());
                Socket accepted = listener.accept()) {
            MessageReader reader = new MessageReader(accepted.getInputStream());
            client.getOutputStream().write(SYNC);
            assertThat(reader.hasHungUp(accepted)).isFalse();
            assertThat(accepted.getSoTimeout()).isZero();

            client.getOutputStream().write(SYNC);
            client.shutdownOutput();
            while (!reader.hasHungUp(accepted)) {
                Thread.onSpinWait();
            }
            assertThat(List.of(reader.nextType(), reader.nextType())).containsExactly('S', 'S');
        }
    }
}
