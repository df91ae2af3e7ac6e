package dev.tessera.sandbox;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Ports on the loopback interface, the only one that sandboxes listen on. */
public final class Loopback {
    public static final String HOST = "127.0.0.1";

    private Loopback() {}

    /** Returns the port if nothing listens on it; for port 0, some free port, which is set aside for a minute. */
    public static int freePort(int port) {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            if (port == 0) {
                reserve(socket);
            }
            return socket.getLocalPort();
        } catch (IOException | IllegalArgumentException e) {
            throw new TesseraException(
                    ErrorCode.UNAVAILABLE, "cannot listen on " + address(port) + ": " + e.getMessage(), e);
        }
    }

    public static String address(int port) {
        return HOST + ":" + port;
    }

    /**
     * The side that closes a connection first lingers in TIME_WAIT. Meanwhile the system gives the port to nobody who asks
     * for any port, but a server that names it can listen on it.
     */
    private static void reserve(ServerSocket socket) throws IOException {
        try (Socket client = new Socket()) {
            client.connect(socket.getLocalSocketAddress());
            socket.accept().close();
        }
    }
}
