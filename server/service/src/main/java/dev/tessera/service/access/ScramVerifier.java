package dev.tessera.service.access;

import static com.ongres.scram.common.ScramMechanism.SCRAM_SHA_256;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.ongres.scram.common.ScramFunctions;
import com.ongres.scram.common.StringPreparation;
import java.util.Arrays;

/**
 * What the server keeps to check a token by SCRAM-SHA-256 (RFC 5802). The salt follows from the user's name, so it
 * looks the same whether or not the user exists; random tokens need no more of it.
 */
record ScramVerifier(byte[] storedKey, byte[] serverKey) {
    static final int ITERATIONS = 4096;

    private static final int SALT_BYTES = 16;
    private static final int KEY_BYTES = 32;

    /** No proof matches it, since nothing is known to hash to zeros. */
    static final ScramVerifier NOBODY = new ScramVerifier(new byte[KEY_BYTES], new byte[KEY_BYTES]);

    static ScramVerifier of(String name, String token) {
        byte[] salted = ScramFunctions.saltedPassword(
                SCRAM_SHA_256, StringPreparation.POSTGRESQL_PREPARATION, token.toCharArray(), salt(name), ITERATIONS);
        return new ScramVerifier(
                ScramFunctions.storedKey(SCRAM_SHA_256, ScramFunctions.clientKey(SCRAM_SHA_256, salted)),
                ScramFunctions.serverKey(SCRAM_SHA_256, salted));
    }

    static byte[] salt(String name) {
        return Arrays.copyOf(ScramFunctions.hash(SCRAM_SHA_256, ("tessera:" + name).getBytes(UTF_8)), SALT_BYTES);
    }

    boolean accepts(String authMessage, byte[] clientProof) {
        return clientProof.length == KEY_BYTES
                && ScramFunctions.verifyClientProof(SCRAM_SHA_256, clientProof, storedKey, authMessage);
    }

    byte[] sign(String authMessage) {
        return ScramFunctions.serverSignature(SCRAM_SHA_256, serverKey, authMessage);
    }
}
