package dev.tessera.store.catalog;

import java.sql.Types;
import org.jdbi.v3.core.argument.AbstractArgumentFactory;
import org.jdbi.v3.core.argument.Argument;
import org.jdbi.v3.core.config.ConfigRegistry;

/**
 * PostgreSQL's text cannot hold NUL, so both databases are given U+FFFD for it. That touches only names and messages:
 * data is kept as JSON, which escapes NUL.
 */
final class TextWithoutNul extends AbstractArgumentFactory<String> {
    TextWithoutNul() {
        super(Types.VARCHAR);
    }

    @Override
    protected Argument build(String text, ConfigRegistry config) {
        return (position, statement, context) -> statement.setString(position, text.replace('\0', '\uFFFD'));
    }
}
