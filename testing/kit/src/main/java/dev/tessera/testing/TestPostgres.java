package dev.tessera.testing;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Gives tests databases in one {@link PostgresSandbox}, which starts when first needed and serves the whole test run.
 * Keep it in a static field with {@code @RegisterExtension}.
 */
public final class TestPostgres implements BeforeAllCallback {
    private static final String MISSING = "PostgreSQL is not installed (`apt-get install postgresql`)";

    private ExtensionContext.@Nullable Store store;

    @Override
    public void beforeAll(ExtensionContext context) {
        store = context.getRoot().getStore(ExtensionContext.Namespace.create(TestPostgres.class));
    }

    /** The JDBC URL of a new, empty database. Without PostgreSQL the test is skipped, or under {@code CI=true} fails. */
    public String newDatabase() {
        return requireNonNull(store)
                .getOrComputeIfAbsent(PostgresSandbox.class, unused -> start(), PostgresSandbox.class)
                .newDatabase();
    }

    private static PostgresSandbox start() {
        try {
            Optional<Path> programs = PostgresSandbox.programs();
            if (programs.isEmpty()) {
                if ("true".equals(System.getenv("CI"))) {
                    throw new IllegalStateException(MISSING);
                }
                System.err.println("Skipping the tests of the PostgreSQL catalog: " + MISSING);
                return Assumptions.abort(MISSING);
            }
            return new PostgresSandbox(programs.get());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
