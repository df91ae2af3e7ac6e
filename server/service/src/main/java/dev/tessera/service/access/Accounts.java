package dev.tessera.service.access;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.store.Json;
import dev.tessera.store.StoredJson;
import dev.tessera.store.catalog.Database;
import dev.tessera.store.catalog.Mirror;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Every account: durable in the catalog, and held in memory so that checking a token costs nothing. */
public final class Accounts {

    private final StoredJson json;
    private final Account admin;
    private final Mirror<Map<String, Account>> byTokenHash;

    public Accounts(Database database, Json json, String adminToken) {

        this.json = json.stored();
        this.admin = Account.of(User.SERVER_ADMIN, adminToken);
        this.byTokenHash = database.mirror(this::load);
    }

    Optional<Account> withToken(String token) {
        return Optional.ofNullable(byTokenHash.get().get(AccessTokens.hash(token)));
    }

    Optional<Account> named(String name) {
        return byTokenHash.get().values().stream()
                .filter(account -> account.user().name().equals(name))
                .findAny();
    }

    /** False once the account's token has been revoked or replaced. */
    boolean isCurrent(Account account) {
        return byTokenHash.get().containsKey(account.tokenHash());
    }

    Stream<Account> all() {
        return byTokenHash.get().values().stream();
    }

    /** Leaves every user without a token, in a transaction that rewrites the whole catalog. */
    static void removeTokens(Handle transaction) {
        transaction.execute(
                "UPDATE account SET token_hash = ? || name, scram_stored_key = ?, scram_server_key = ?",
                Account.NO_TOKEN,
                ScramVerifier.NOBODY.storedKey(),
                ScramVerifier.NOBODY.serverKey());
    }

    /** The extra work is done in the same transaction. */
    synchronized void add(Account account, Consumer<Handle> extraWork) {
        if (named(account.user().name()).isPresent()) {
            throw new TesseraException(
                    ErrorCode.CONFLICT,
                    "The name " + account.user().name() + " is taken; user names are unique in a server");
        }
        byTokenHash.write(extraWork.andThen(handle -> insert(handle, account)));
    }

    /** Removes an account, and puts in its successor if it has one. */
    synchronized void replace(Account old, @Nullable Account successor, Consumer<Handle> extraWork) {
        if (!isCurrent(old)) {
            throw new TesseraException(ErrorCode.CONFLICT, "User " + old.user().name() + " was changed meanwhile");
        }
        byTokenHash.write(extraWork.andThen(handle -> {
            handle.execute("DELETE FROM account WHERE name = ?", old.user().name());
            if (successor != null) {
                insert(handle, successor);
            }
        }));
    }

    private void insert(Handle handle, Account account) {
        handle.execute(
                "INSERT INTO account (name, body, token_hash, scram_stored_key, scram_server_key) VALUES (?, ?, ?, ?, ?)",
                account.user().name(),
                json.text(account.user()),
                account.tokenHash(),
                account.scram().storedKey(),
                account.scram().serverKey());
    }

    private Map<String, Account> load(Handle handle) {
        List<Account> stored = handle.select("SELECT body, token_hash, scram_stored_key, scram_server_key FROM account")
                .map((row, context) -> new Account(
                        json.read(row.getString(1), User.class),
                        row.getString(2),
                        new ScramVerifier(row.getBytes(3), row.getBytes(4))))
                .list();
        return Stream.concat(Stream.of(admin), stored.stream())
                .collect(Collectors.toUnmodifiableMap(Account::tokenHash, account -> account));
    }
}
