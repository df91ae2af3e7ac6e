package dev.tessera.service.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.security.SecureRandom;
import java.util.HexFormat;

/** Tokens are 192 random bits. Nobody can search that many, so a fast hash keeps them as safe as a slow one. */
public final class AccessTokens {
    private static final int BYTES = 24;

    private AccessTokens() {}

    public static String random() {
        byte[] bytes = new byte[BYTES];
        new SecureRandom().nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    /** The token of the server's own tasks. It outlasts a restart, as they may, and does not give away the admin's. */
    public static String forTasks(String adminToken) {
        return Hashing.hmacSha256(adminToken.getBytes(UTF_8))
                .hashString("tasks", UTF_8)
                .toString();
    }

    static String hash(String token) {
        return Hashing.sha256().hashString(token, UTF_8).toString();
    }
}
