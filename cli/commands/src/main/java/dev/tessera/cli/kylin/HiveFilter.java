package dev.tessera.cli.kylin;

import dev.tessera.core.lexer.SqlLexer;
import dev.tessera.core.model.Identifiers;
import java.util.List;
import java.util.Set;

/** Rewrites a model's filter, which Kylin handed to Hive, where the same text would mean something else here. */
final class HiveFilter {
    private static final Set<String> BEFORE_BRACKETS = Set.of("and", "or", "not", "in", "between");

    private final String filter;
    private final SqlLexer lexer;
    private final KylinModel model;
    private boolean mayDiffer;
    /** Where the tokens that have been translated end. */
    private int translated;

    private HiveFilter(String filter, KylinModel model) {
        this.filter = filter;
        this.lexer = SqlLexer.ofHive(filter);
        this.model = model;
    }

    static String translate(String filter, KylinModel model, List<String> notes) {
        HiveFilter translator = new HiveFilter(filter, model);
        String where = translator.all();
        if (translator.mayDiffer) {
            notes.add("The filter has functions or a division. Check where against 'Where Hive differs' in"
                    + " docs/functions.md.");
        }
        return where;
    }

    private String all() {
        StringBuilder where = new StringBuilder();
        while (!lexer.atEnd()) {
            where.append(filter, translated, lexer.start()).append(lexer.isName() ? name() : other());
        }
        return where.append(filter, translated, filter.length()).toString();
    }

    /** A keyword, a function, or a column with its table. */
    private String name() {
        StringBuilder parts = new StringBuilder(take());
        while (lexer.is(".")) {
            parts.append(take()).append(lexer.isName() ? take() : "");
        }
        String name = parts.toString();
        if (lexer.is("(")) {
            mayDiffer |= !BEFORE_BRACKETS.contains(KylinMetadata.lower(name));
            return name;
        }
        // A word that SQL reserves is a column only if it says so.
        return Identifiers.isReserved(name)
                ? name
                : model.find(name.replace("`", "")).map(model::sql).orElse(name);
    }

    private String other() {
        String text =
                lexer.kind() == SqlLexer.Kind.STRING ? "'" + lexer.value().replace("'", "''") + "'" : lexer.text();
        take();
        if (text.equals("/")) {
            mayDiffer = true;
            return "* 1.0 /"; // Hive's division never truncates.
        }
        return text.equals("==") ? "=" : text;
    }

    private String take() {
        String text = lexer.text();
        translated = lexer.end();
        lexer.advance();
        return text;
    }
}
