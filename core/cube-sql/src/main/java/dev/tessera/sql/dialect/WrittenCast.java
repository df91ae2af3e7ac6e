package dev.tessera.sql.dialect;

import java.util.Optional;
import org.apache.calcite.sql.SqlBasicTypeNameSpec;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCollectionTypeNameSpec;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlTypeNameSpec;
import org.apache.calcite.util.Util;

/** A cast in any of its forms. The name of an array's type ends in brackets. */
record WrittenCast(SqlNode value, String type) {
    static final String ARRAY = "[]";

    static Optional<WrittenCast> of(SqlNode node) {
        if (!(node instanceof SqlCall call)) {
            return Optional.empty();
        }
        return switch (call.getKind()) {
            case CAST, SAFE_CAST ->
                Optional.of(new WrittenCast(
                        call.operand(0),
                        call.operand(1) instanceof SqlDataTypeSpec type
                                ? nameOf(type.getTypeNameSpec())
                                : "interval " + Intervals.unitOf(call.operand(1))));
            default -> Optional.empty();
        };
    }

    private static String nameOf(SqlTypeNameSpec type) {
        if (type instanceof SqlCollectionTypeNameSpec array) {
            return nameOf(array.getElementTypeName()) + ARRAY;
        }
        String name = Util.last(type.getTypeName().names);
        if (type instanceof SqlBasicTypeNameSpec basic && basic.getPrecision() >= 0) {
            return name + "(" + basic.getPrecision() + (basic.getScale() >= 0 ? "," + basic.getScale() : "") + ")";
        }
        return name;
    }
}
