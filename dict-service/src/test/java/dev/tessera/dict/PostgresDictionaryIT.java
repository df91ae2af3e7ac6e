package dev.tessera.dict;

import dev.tessera.store.catalog.Database;
import dev.tessera.testing.TestPostgres;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The dictionary service's tests again, on PostgreSQL. */
class PostgresDictionaryIT extends DictionaryServiceTest {
    @RegisterExtension
    static final TestPostgres POSTGRES = new TestPostgres();

    @Override
    Database newDatabase() {
        return Database.postgres(POSTGRES.newDatabase(), null);
    }
}
