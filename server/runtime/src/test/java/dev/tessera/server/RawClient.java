package dev.tessera.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** A client that sends whatever bytes it is given. It gives up on a server that stays silent for a minute. */
final class RawClient implements AutoCloseable {
    static final byte[] STARTUP = Arrays.copyOfRange(message('?', 3 << 16, "user", "admin", ""), 1, 1 + 20);
    static final byte[] SYNC = message('S');

    private final Socket socket;
    private final DataInputStream in;

    RawClient(int port) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(60_000);
        socket.setTcpNoDelay(true);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    }

    /** Each field is written by its class: a String with a zero after it, a Character as one byte. */
    static byte[] message(char type, Object... fields) {
        ByteArrayDataOutput body = ByteStreams.newDataOutput();
        for (Object field : fields) {
            if (field instanceof Integer number) {
                body.writeInt(number);
            } else if (field instanceof Short number) {
                body.writeShort(number);
            } else if (field instanceof byte[] bytes) {
                body.write(bytes);
            } else {
                body.write((field + (field instanceof String ? "\0" : "")).getBytes(UTF_8));
            }
        }
        byte[] bytes = body.toByteArray();
        return ByteBuffer.allocate(5 + bytes.length)
                .put((byte) type)
                .putInt(4 + bytes.length)
                .put(bytes)
                .array();
    }

    static byte[] scramOpening() {
        byte[] first = "n,,n=,r=abc".getBytes(UTF_8);
        return message('p', "SCRAM-SHA-256", first.length, first);
    }

    /** Logs in as the admin, and gives the replies to that. The cache saves deriving the key each time. */
    List<String> login(String token, Map<String, byte[]> keys) throws IOException {
        return login("admin", token, keys);
    }

    List<String> login(String user, String token, Map<String, byte[]> keys) throws IOException {
        byte[] startup = message('?', 3 << 16, "user", user, "");
        send(Arrays.copyOfRange(startup, 1, startup.length), scramOpening());
        reply();
        String challenge = reply().substring(1 + 4);
        String[] parts = challenge.split(",", -1);
        byte[] salted =
                keys.computeIfAbsent(token, password -> salted(password, parts[1].substring(2), parts[2].substring(2)));
        String last = "c=biws," + parts[0];
        byte[] proof = hmac(salted, "Client Key");
        byte[] signature = hmac(Hashing.sha256().hashBytes(proof).asBytes(), "n=,r=abc," + challenge + "," + last);
        for (int index = 0; index < proof.length; index++) {
            proof[index] ^= signature[index];
        }
        return exchange(message('p', (last + ",p=" + Base64.getEncoder().encodeToString(proof)).getBytes(UTF_8)));
    }

    void send(byte[]... messages) throws IOException {
        for (byte[] message : messages) {
            socket.getOutputStream().write(message);
        }
    }

    /** The replies, each its type and then its body, until the server is ready or has hung up. */
    List<String> exchange(byte[]... messages) throws IOException {
        send(messages);
        List<String> replies = new ArrayList<>();
        for (String reply = reply(); reply != null; reply = reply.charAt(0) == 'Z' ? null : reply()) {
            replies.add(reply);
        }
        return replies;
    }

    /** Sends the bytes and no more, and gives all that the server says before it hangs up. */
    String finishWith(byte[] bytes) throws IOException {
        ByteArrayOutputStream said = new ByteArrayOutputStream();
        try {
            send(bytes);
            socket.shutdownOutput();
            in.transferTo(said);
        } catch (SocketException reset) {
            // A server that hangs up on unread bytes resets the connection.
            said.writeBytes("reset".getBytes(UTF_8));
        }
        return said.toString(UTF_8);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private String reply() throws IOException {
        int type = in.read();
        return type < 0 ? null : (char) type + new String(in.readNBytes(in.readInt() - 4), UTF_8);
    }

    private static byte[] salted(String password, String salt, String iterations) {
        try {
            return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                    .generateSecret(new PBEKeySpec(
                            password.toCharArray(),
                            Base64.getDecoder().decode(salt),
                            Integer.parseInt(iterations),
                            256))
                    .getEncoded();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static byte[] hmac(byte[] key, String text) {
        return Hashing.hmacSha256(key).hashString(text, UTF_8).asBytes();
    }
}
