package dev.tessera.pgwire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Bytes;
import dev.tessera.pgwire.wire.Message;
import dev.tessera.pgwire.wire.MessageReader;
import dev.tessera.pgwire.wire.Replies;
import dev.tessera.pgwire.wire.Replies.Authentication;
import dev.tessera.pgwire.wire.SqlState;
import dev.tessera.service.access.ScramLogin;
import dev.tessera.service.access.Session;
import dev.tessera.service.tls.Tls;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The messages of a login by SCRAM-SHA-256 (RFC 5802), bound to the server's certificate if the client wants that. */
record Scram(
        MessageReader reader,
        Replies replies,
        SecureRandom random,
        @Nullable Tls tls) {
    private static final String MECHANISM = "SCRAM-SHA-256";
    private static final String BOUND_MECHANISM = MECHANISM + "-PLUS";
    private static final String BOUND_HEADER = "p=tls-server-end-point,,";
    private static final int NONCE_BYTES = 18;
    private static final Pattern FIRST = Pattern.compile("((?:n|y|p=[^,]*),,)(n=[^,]*,r=([!-+\\--~]+)(?:,.*)?)");
    private static final Pattern FINAL = Pattern.compile("(c=([^,]*),r=([^,]*)(?:,.*)?),p=([A-Za-z0-9+/]{43}=)");
    private static final Pattern SIGNATURE_HASH = Pattern.compile("SHA(1|224|256|384|512)with.*");

    Session authenticate(ScramLogin login) throws IOException {
        byte[] certificateHash = certificateHash();
        replies.authentication(
                Authentication.SASL, (certificateHash == null ? "" : BOUND_MECHANISM + "\0") + MECHANISM + "\0\0");
        Message opening = exchange();
        String mechanism = opening.string();
        opening.integer();
        Matcher first = matched(FIRST, opening);
        String header = first.group(1);
        boolean bound = header.equals(BOUND_HEADER) && certificateHash != null;
        // "y" says that the client saw no offer of binding. If one was made, somebody removed it.
        boolean unbound = header.startsWith("n") || (header.startsWith("y") && certificateHash == null);
        require(bound ? mechanism.equals(BOUND_MECHANISM) : unbound && mechanism.equals(MECHANISM));

        byte[] ownNonce = new byte[NONCE_BYTES];
        random.nextBytes(ownNonce);
        String nonce = first.group(3) + base64(ownNonce);
        String challenge = "r=" + nonce + ",s=" + base64(login.salt()) + ",i=" + login.iterations();
        replies.authentication(Authentication.SASL_CONTINUE, challenge);
        Matcher last = matched(FINAL, exchange());
        byte[] binding = Bytes.concat(header.getBytes(UTF_8), bound ? requireNonNull(certificateHash) : new byte[0]);
        require(last.group(2).equals(base64(binding)) && last.group(3).equals(nonce));

        String signed = String.join(",", first.group(2), challenge, last.group(1));
        Session session = login.verify(signed, Base64.getDecoder().decode(last.group(4)));
        replies.authentication(Authentication.SASL_FINAL, "v=" + base64(login.serverSignature(signed)));
        return session;
    }

    private Message exchange() throws IOException {
        replies.flush();
        require(reader.nextType() == 'p');
        return reader.body(Connection.MAX_LOGIN_BYTES);
    }

    /** As RFC 5929 defines it; null without TLS, or for a kind of certificate that it leaves out. */
    private byte @Nullable [] certificateHash() {
        if (tls == null || !(tls.certificate() instanceof X509Certificate certificate)) {
            return null;
        }
        Matcher hash = SIGNATURE_HASH.matcher(certificate.getSigAlgName());
        try {
            return hash.matches()
                    ? MessageDigest.getInstance("SHA-" + (hash.group(1).equals("1") ? "256" : hash.group(1)))
                            .digest(certificate.getEncoded())
                    : null;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("the server's certificate cannot be hashed", e);
        }
    }

    private static Matcher matched(Pattern form, Message message) {
        Matcher parts = form.matcher(Message.text(message.rest()));
        require(parts.matches());
        return parts;
    }

    private static void require(boolean wellFormed) {
        if (!wellFormed) {
            throw SqlState.PROTOCOL_VIOLATION.error("The login does not follow " + MECHANISM);
        }
    }

    private static String base64(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }
}
