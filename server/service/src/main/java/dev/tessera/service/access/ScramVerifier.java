package dev.tessera.service.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/**
 * What the server keeps to check a token by SCRAM-SHA-256 (RFC 5802). The salt follows from the user's name, so it
 * looks the same whether or not the user exists; random tokens need no more of it.
 */
final class ScramVerifier {
    static final int ITERATIONS = 4096;

    private static final int SALT_BYTES = 16;
    private static final int KEY_BYTES = 32;

    /** No proof matches it, since nothing is known to hash to zeros. */
    static final ScramVerifier NOBODY = new ScramVerifier(new byte[KEY_BYTES], new byte[KEY_BYTES]);

    private final byte[] storedKey;
    private final byte[] serverKey;

    ScramVerifier(byte[] storedKey, byte[] serverKey) {
        this.storedKey = storedKey;
        this.serverKey = serverKey;
    }

    static ScramVerifier of(String name, String token) {
        try {
            byte[] salted = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                    .generateSecret(new PBEKeySpec(token.toCharArray(), salt(name), ITERATIONS, KEY_BYTES * Byte.SIZE))
                    .getEncoded();
            return new ScramVerifier(
                    sha256(hmac(salted, "Client Key".getBytes(UTF_8))), hmac(salted, "Server Key".getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This Java runtime has no PBKDF2", e);
        }
    }

    static byte[] salt(String name) {
        return Arrays.copyOf(sha256(("tessera:" + name).getBytes(UTF_8)), SALT_BYTES);
    }

    boolean accepts(byte[] authMessage, byte[] clientProof) {
        if (clientProof.length != KEY_BYTES) {
            return false;
        }
        byte[] clientKey = hmac(storedKey, authMessage);
        for (int index = 0; index < KEY_BYTES; index++) {
            clientKey[index] ^= clientProof[index];
        }
        return MessageDigest.isEqual(sha256(clientKey), storedKey);
    }

    byte[] sign(byte[] authMessage) {
        return hmac(serverKey, authMessage);
    }

    byte[] storedKey() {
        return storedKey;
    }

    byte[] serverKey() {
        return serverKey;
    }

    private static byte[] hmac(byte[] key, byte[] message) {
        return Hashing.hmacSha256(key).hashBytes(message).asBytes();
    }

    private static byte[] sha256(byte[] bytes) {
        return Hashing.sha256().hashBytes(bytes).asBytes();
    }
}
