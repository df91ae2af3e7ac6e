package dev.tessera.cli.kylin;

import dev.tessera.core.model.Identifiers;

/** A column of one of a model's aliases, in lower case. */
record Column(String alias, String name) {
    String qualifiedSql() {
        return Identifiers.quoted(alias) + "." + Identifiers.quoted(name);
    }
}
