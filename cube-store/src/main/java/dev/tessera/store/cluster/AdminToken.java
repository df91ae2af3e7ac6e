package dev.tessera.store.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.store.catalog.Database;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Makes all servers of a catalog agree on the admin's token. The catalog keeps its hash. For servers that are not given
 * the token, it also keeps it sealed with the database's password, which they all have and no dump or replica shows.
 */
public final class AdminToken {
    public static final String VARIABLE = "TESSERA_ADMIN_TOKEN";

    private static final int ITERATIONS = 100_000;
    private static final int KEY_BITS = 256;

    private AdminToken() {}

    /** For a token from the environment. It replaces the catalog's if no other server is running. */
    public static void impose(Database database, String token) {
        database.execute(
                "INSERT INTO admin_token (id, token_hash) VALUES (1, ?) ON CONFLICT (id) DO UPDATE SET"
                        + " token_hash = excluded.token_hash, sealed = NULL"
                        + " WHERE NOT EXISTS (SELECT 1 FROM node WHERE expires_ms > " + NodeTable.NOW + ")",
                hash(token));
        if (!hash(token).equals(storedHash(database))) {
            throw new TesseraException(
                    ErrorCode.CONFLICT,
                    VARIABLE
                            + " differs from the token of the servers that are running; to change it, stop them all first");
        }
    }

    /** Returns the catalog's token, which is the server's own if it had none yet. */
    public static String agree(Database database, String own, String password) {
        // Sealed anew by each server that knows it, since the password may have changed.
        database.execute(
                "INSERT INTO admin_token AS old (id, token_hash, sealed) VALUES (1, ?, ?) ON CONFLICT (id) DO UPDATE SET"
                        + " sealed = excluded.sealed WHERE old.token_hash = excluded.token_hash AND old.sealed IS NOT NULL",
                hash(own),
                crypt(own.getBytes(UTF_8), password, hash(own)));
        String hash = storedHash(database);
        if (hash.equals(hash(own))) {
            return own;
        }
        byte[] sealed = database.read(handle -> handle.select("SELECT sealed FROM admin_token WHERE sealed IS NOT NULL")
                        .mapTo(byte[].class)
                        .findOne())
                .orElseThrow(() -> new TesseraException(
                        ErrorCode.CONFLICT,
                        "The servers of this catalog take the admin's token from " + VARIABLE + "; set it here too"));
        String token = new String(crypt(sealed, password, hash), UTF_8);
        if (!hash.equals(hash(token))) {
            throw new TesseraException(
                    ErrorCode.CONFLICT,
                    "The admin's token is sealed with another password of the catalog than this server's; copy"
                            + " admin.token from another server's home. If none has it, stop them all and set "
                            + VARIABLE + " to a new token");
        }
        return token;
    }

    private static String storedHash(Database database) {
        return database.read(handle -> handle.select("SELECT token_hash FROM admin_token")
                .mapTo(String.class)
                .one());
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
