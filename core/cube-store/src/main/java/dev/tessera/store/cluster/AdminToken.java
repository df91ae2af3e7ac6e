package dev.tessera.store.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.store.catalog.Database;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes all servers of a catalog agree on the admin's token. The catalog keeps its hash. For servers that are not given
 * the token, it also keeps it sealed with the database's password, which they all have and no dump or replica shows.
 * If the database takes no password, there is only the hash.
 */
public final class AdminToken {
    public static final String VARIABLE = "TESSERA_ADMIN_TOKEN";

    private static final Logger LOG = LoggerFactory.getLogger(AdminToken.class);
    private static final int ITERATIONS = 100_000;
    private static final int KEY_BITS = 256;

    private record Stored(String hash, @Nullable String sealed) {
        Optional<String> unseal(String password) {
            return Optional.ofNullable(sealed)
                    .map(hex -> new String(crypt(HexFormat.of().parseHex(hex), password, hash), UTF_8))
                    .filter(token -> hash.equals(AdminToken.hash(token)));
        }
    }

    private AdminToken() {}

    /** For a token from the environment. It replaces the catalog's if no other server is running. */
    public static void impose(Database database, String token) {
        removeSealWithoutPassword(database);
        database.execute(
                "INSERT INTO admin_token (id, token_hash) VALUES (1, ?) ON CONFLICT (id) DO UPDATE SET"
                        + " token_hash = excluded.token_hash, sealed = NULL"
                        + " WHERE NOT EXISTS (SELECT 1 FROM node WHERE expires_ms > " + NodeTable.NOW + ")",
                hash(token));
        if (!hash(token).equals(stored(database).orElseThrow().hash())) {
            throw new TesseraException(
                    ErrorCode.CONFLICT,
                    VARIABLE
                            + " differs from the token of the servers that are running; to change it, stop them all first");
        }
    }

    /** Returns the catalog's token, which is the server's own if it had none yet. */
    public static String agree(Database database, String own, String password) {
        Optional<String> unprotected = removeSealWithoutPassword(database);
        String known = unprotected.orElse(own);
        byte[] seal = password.isEmpty() ? null : crypt(known.getBytes(UTF_8), password, hash(known));
        database.execute(
                "INSERT INTO admin_token (id, token_hash, sealed) VALUES (1, ?, CAST(? AS BYTEA)) ON CONFLICT DO NOTHING",
                hash(known),
                seal);
        Stored stored = stored(database).orElseThrow();
        if (stored.hash().equals(hash(known))) {
            // Sealed anew by each server that knows it, since the password may have changed.
            if (seal != null && (stored.sealed() != null || unprotected.isPresent())) {
                database.execute("UPDATE admin_token SET sealed = ? WHERE token_hash = ?", seal, stored.hash());
            }
            return known;
        }
        return stored.unseal(password)
                .orElseThrow(() -> new TesseraException(
                        ErrorCode.CONFLICT,
                        (stored.sealed() == null
                                        ? "The catalog keeps only a hash of the admin's token, since it takes no password or its servers have "
                                                + VARIABLE + "; set it here too, or"
                                        : "The admin's token is sealed with another password of the catalog than this server's;")
                                + " copy admin.token from another server's home. If none has the token, stop them all and set "
                                + VARIABLE + " to a new token"));
    }

    /** The first release sealed with an empty password, which anyone can undo. Returns the token of such a seal. */
    @CanIgnoreReturnValue
    private static Optional<String> removeSealWithoutPassword(Database database) {
        Optional<String> token = stored(database).flatMap(stored -> stored.unseal(""));
        token.ifPresent(found -> {
            database.execute("UPDATE admin_token SET sealed = NULL WHERE token_hash = ?", hash(found));
            LOG.warn(
                    "The catalog held the admin's token unprotected, and no longer does. Earlier dumps of it still do;"
                            + " to replace the token, stop all servers and start them with {} set",
                    VARIABLE);
        });
        return token;
    }

    private static Optional<Stored> stored(Database database) {
        return database.read(handle -> handle.select("SELECT token_hash, ENCODE(sealed, 'hex') FROM admin_token")
                .map((row, context) -> new Stored(row.getString(1), row.getString(2)))
                .findOne());
    }

    /** Seals, and unseals. The salt gives each token a key of its own, so the counter can start at zero. */
    private static byte[] crypt(byte[] bytes, String password, String salt) {
        try {
            byte[] key = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                    .generateSecret(new PBEKeySpec(password.toCharArray(), salt.getBytes(UTF_8), ITERATIONS, KEY_BITS))
                    .getEncoded();
            Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding");
            cipher.init(
                    Cipher.ENCRYPT_MODE,
                    new SecretKeySpec(key, "AES"),
                    new IvParameterSpec(new byte[cipher.getBlockSize()]));
            return cipher.doFinal(bytes);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This Java runtime has no PBKDF2 or AES", e);
        }
    }

    private static String hash(String token) {
        return Hashing.sha256().hashString(token, UTF_8).toString();
    }
}
