package dev.tessera.service.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Base64;
import org.junit.jupiter.api.Test;

/** Catalogs hold these keys, so they may never change. The values were computed with Python's hashlib. */
class ScramVerifierTest {
    private static final byte[] PROOF = Base64.getDecoder().decode("amxdQfpfW47ilUrL6LwYwOWxKiv+lD5b+qWgpgXgueI=");

    private final ScramVerifier ana = ScramVerifier.of("ana", "Zq3_x-9TokenOfAna");

    @Test
    void keysAreThoseThatCatalogsHold() {
        assertThat(ana.storedKey()).asBase64Encoded().isEqualTo("BW++48Bx8nq1imEDbaVKq1FSf8gxCKk9dg7GO39dw4c=");
        assertThat(ana.serverKey()).asBase64Encoded().isEqualTo("JAZGJadLU3jtr2MqLyCgFpwvLv8TsmSZq8bDso1UfIM=");
        assertThat(ana.sign("messages")).asBase64Encoded().isEqualTo("uou93d1Z8yVsS9tu1CFEoRBfuG0hk9uGWw4YcM4yCTc=");
    }

    @Test
    void aProofHoldsForOneUserAndOneLogin() {
        assertThat(ana.accepts("messages", PROOF)).isTrue();
        assertThat(ana.accepts("other messages", PROOF)).isFalse();
        assertThat(ana.accepts("messages", new byte[1])).isFalse();
        assertThat(ScramVerifier.NOBODY.accepts("messages", PROOF)).isFalse();
    }
}
