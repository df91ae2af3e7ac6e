package dev.tessera.ingest.hive;

import dev.tessera.ingest.format.SourceField;
import dev.tessera.ingest.row.SourceColumn;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.FieldSchema;

/** Takes apart the types that the metastore keeps as text. */
final class HiveTypes {
    private static final String STRUCT = "struct<";

    private HiveTypes() {}

    /** By path, the types of columns and of the fields of structs: {@code a struct<b:int>} gives [a, b]. All is folded. */
    static Map<List<String>, String> leaves(List<FieldSchema> columns) {
        Map<List<String>, String> leaves = new LinkedHashMap<>();
        for (FieldSchema column : columns) {
            add(List.of(SourceColumn.fold(column.getName())), SourceColumn.fold(column.getType()), leaves);
        }
        return leaves;
    }

    private static void add(List<String> path, String type, Map<List<String>, String> leaves) {
        if (!type.startsWith(STRUCT) || !type.endsWith(">")) {
            leaves.put(path, type);
            return;
        }
        for (String member : members(type.substring(STRUCT.length(), type.length() - 1))) {
            int colon = member.indexOf(':', member.startsWith("`") ? member.indexOf('`', 1) : 0);
            if (colon > 0) {
                String name = member.substring(0, colon).replace("`", "").strip();
                add(SourceField.inside(path, name), member.substring(colon + 1).strip(), leaves);
            }
        }
    }

    /** Splits at the commas that are in no brackets. */
    private static List<String> members(String list) {
        List<String> members = new ArrayList<>();
        int depth = 0;
        int start = 0;
        for (int at = 0; at <= list.length(); at++) {
            char next = at < list.length() ? list.charAt(at) : ',';
            depth += next == '<' || next == '(' ? 1 : next == '>' || next == ')' ? -1 : 0;
            if (next == ',' && depth == 0) {
                members.add(list.substring(start, at).strip());
                start = at + 1;
            }
        }
        return members;
    }
}
