package dev.tessera.service.access;

/** A user, with what checks their token. The token itself is kept nowhere. */
record Account(User user, String tokenHash, ScramVerifier scram) {
    /** Followed by the name, it stands for the hash of a user who has no token. No hash starts so. */
    static final String NO_TOKEN = "none:";

    boolean hasToken() {
        return !tokenHash.startsWith(NO_TOKEN);
    }

    static Account of(User user, String token) {
        return new Account(user, AccessTokens.hash(token), ScramVerifier.of(user.name(), token));
    }
}
