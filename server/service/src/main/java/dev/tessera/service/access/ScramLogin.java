package dev.tessera.service.access;

import dev.tessera.core.ErrorCode;
import java.util.function.Supplier;

/** One login by SCRAM-SHA-256. Up to the final refusal, it goes the same way for a name that no user has. */
public final class ScramLogin {
    private final String name;
    private final ScramVerifier verifier;
    private final Supplier<Session> session;

    ScramLogin(String name, ScramVerifier verifier, Supplier<Session> session) {
        this.name = name;
        this.verifier = verifier;
        this.session = session;
    }

    public byte[] salt() {
        return ScramVerifier.salt(name);
    }

    public int iterations() {
        return ScramVerifier.ITERATIONS;
    }

    /** The arguments are RFC 5802's AuthMessage and ClientProof. A wrong proof is {@link ErrorCode#UNAUTHORIZED}. */
    public Session verify(String authMessage, byte[] clientProof) {
        if (!verifier.accepts(authMessage, clientProof)) {
            throw Gateway.wrongLogin();
        }
        return session.get();
    }

    /** To be sent only after {@link #verify} has returned. */
    public byte[] serverSignature(String authMessage) {
        return verifier.sign(authMessage);
    }
}
