package dev.tessera.ingest.orc;

import dev.tessera.ingest.format.SourceField;
import dev.tessera.ingest.row.Limits;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.orc.TypeDescription;

/** A field that is no struct, and its place in each struct from the root down. */
record OrcLeaf(SourceField field, List<Integer> places, TypeDescription type) {
    static List<OrcLeaf> allOf(TypeDescription root, List<String> topNames) {
        List<OrcLeaf> leaves = new ArrayList<>();
        add(root, topNames, List.of(), List.of(), leaves);
        return leaves;
    }

    private static void add(
            TypeDescription struct,
            List<String> names,
            List<String> parent,
            List<Integer> above,
            List<OrcLeaf> leaves) {
        for (int place = 0; place < Math.min(names.size(), struct.getChildren().size()); place++) {
            TypeDescription type = struct.getChildren().get(place);
            List<String> path = SourceField.inside(parent, names.get(place));
            List<Integer> places =
                    Stream.concat(above.stream(), Stream.of(place)).toList();
            if (type.getCategory() == TypeDescription.Category.STRUCT && path.size() < Limits.NESTING) {
                add(type, type.getFieldNames(), path, places, leaves);
            } else {
                leaves.add(new OrcLeaf(SourceField.of(path, OrcVectors.typeOf(type)), places, type));
            }
        }
    }
}
