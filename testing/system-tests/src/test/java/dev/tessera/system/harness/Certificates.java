package dev.tessera.system.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.client.PinnedCertificate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;

/** Makes self-signed certificates. */
public final class Certificates {
    private static final String PASSWORD = "unused";

    private Certificates() {}

    /** Writes NAME.crt and NAME.key, for the host name "tessera". */
    public static void write(Path folder, String name)
            throws IOException, InterruptedException, GeneralSecurityException {
        Path file = folder.resolve(name + ".p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-alias",
                        name,
                        "-dname",
                        "CN=tessera",
                        "-keystore",
                        file.toString(),
                        "-storepass",
                        PASSWORD)
                .start();
        assertThat(keytool.waitFor()).isZero();
        KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        Files.writeString(folder.resolve(name + ".crt"), PinnedCertificate.pem(store.getCertificate(name)));
        Files.writeString(
                folder.resolve(name + ".key"),
                "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                        .formatted(
                                "PRIVATE KEY",
                                Base64.getMimeEncoder()
                                        .encodeToString(store.getKey(name, PASSWORD.toCharArray())
                                                .getEncoded())));
    }
}
