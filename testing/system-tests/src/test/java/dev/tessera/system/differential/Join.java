package dev.tessera.system.differential;

import java.util.List;
import java.util.stream.IntStream;

/**
 * A join of a model.
 *
 * @param parent the alias that has the foreign key
 * @param total whether the data gives every row of the parent a partner
 */
record Join(String alias, Schema.Lookup table, String parent, List<Column> foreignKey, boolean inner, boolean total) {
    /** The key's equalities, in any order and either way round. */
    List<String> conditions(Dice dice) {
        return dice.shuffled(IntStream.range(0, foreignKey.size())
                .mapToObj(part -> String.join(
                        " = ",
                        dice.shuffled(List.of(
                                foreignKey.get(part).under(parent).sql(),
                                table.key().get(part).under(alias).sql()))))
                .toList());
    }

    List<Value> attributes() {
        return table.attributes().stream().map(column -> column.under(alias)).toList();
    }
}
