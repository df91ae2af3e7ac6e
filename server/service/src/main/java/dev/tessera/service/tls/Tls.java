package dev.tessera.service.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tessera.client.PinnedCertificate;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/**
 * What the server's ports encrypt with.
 *
 * @param certificate the server's own, without the rest of its chain
 * @param pem the same as text
 */
public record Tls(SSLContext context, Certificate certificate, String pem) {
    private static final Pattern KEY = Pattern.compile("-----BEGIN PRIVATE KEY-----([^-]+)-----END PRIVATE KEY-----");

    /** Reads PEM files: the certificate followed by its chain, and the key in PKCS #8. */
    public static Tls read(Path certificateFile, Path keyFile) {
        try {
            Certificate[] chain = CertificateFactory.getInstance("X.509")
                    .generateCertificates(new ByteArrayInputStream(Files.readAllBytes(certificateFile)))
                    .toArray(Certificate[]::new);
            if (chain.length == 0) {
                throw new GeneralSecurityException("there is no certificate in the file");
            }
            char[] noPassword = {};
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            store.setKeyEntry("server", keyOf(chain[0], keyFile), noPassword, chain);
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(store, noPassword);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), null, null);
            return new Tls(context, chain[0], PinnedCertificate.pem(chain[0]));
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw new TesseraException(
                    ErrorCode.INVALID_REQUEST,
                    "Cannot set up TLS with " + certificateFile + " and " + keyFile + ": "
                            + (e instanceof IOException ? "cannot read " : "") + e.getMessage(),
                    e);
        }
    }

    private static PrivateKey keyOf(Certificate certificate, Path file) throws GeneralSecurityException, IOException {
        Matcher pem = KEY.matcher(Files.readString(file, ISO_8859_1));
        if (!pem.find()) {
            throw new GeneralSecurityException(
                    "the key must be PEM that starts with BEGIN PRIVATE KEY; `openssl pkey -in OLD -out NEW` writes that");
        }
        String algorithm = certificate.getPublicKey().getAlgorithm();
        PrivateKey key = KeyFactory.getInstance(algorithm)
                .generatePrivate(new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(pem.group(1))));
        // With another certificate's key the server would start, and fail every handshake.
        Signature signature = Signature.getInstance(
                Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA").getOrDefault(algorithm, algorithm));
        signature.initSign(key);
        byte[] signed = signature.sign();
        signature.initVerify(certificate.getPublicKey());
        if (!signature.verify(signed)) {
            throw new GeneralSecurityException("the key does not belong to the certificate");
        }
        return key;
    }
}
