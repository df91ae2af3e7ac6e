package dev.tessera.sql.dialect;

import dev.tessera.sql.expr.Exprs;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.util.Litmus;

/** Refuses a CUBE or ROLLUP that yields a grouping set twice. SQL repeats that set's rows, and Calcite would not. */
final class RepeatedKeys {
    private RepeatedKeys() {}

    /** Takes an item of GROUP BY whose names are qualified, so that equal keys are written alike. */
    static void check(SqlNode item) {
        if (item.getKind() == SqlKind.GROUPING_SETS) {
            ((SqlCall) item).getOperandList().forEach(RepeatedKeys::check);
        } else if (item.getKind() == SqlKind.CUBE || item.getKind() == SqlKind.ROLLUP) {
            List<SqlNode> members = ((SqlCall) item).getOperandList();
            for (int place = 0; place < members.size(); place++) {
                List<SqlNode> others = new ArrayList<>(members.subList(0, place));
                if (item.getKind() == SqlKind.CUBE) {
                    others.addAll(members.subList(place + 1, members.size()));
                }
                if (keys(members.get(place)).allMatch(key -> isAmong(key, others))) {
                    throw Exprs.invalid("Item " + (place + 1) + " of " + item.getKind()
                            + " only repeats others. Leave it out, or write GROUPING SETS.");
                }
            }
        }
    }

    private static boolean isAmong(SqlNode key, List<SqlNode> members) {
        return members.stream().flatMap(RepeatedKeys::keys).anyMatch(other -> key.equalsDeep(other, Litmus.IGNORE));
    }

    private static Stream<SqlNode> keys(SqlNode member) {
        return member.getKind() == SqlKind.ROW ? ((SqlCall) member).getOperandList().stream() : Stream.of(member);
    }
}
