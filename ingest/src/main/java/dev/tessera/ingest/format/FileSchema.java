package dev.tessera.ingest.format;

import dev.tessera.ingest.row.Projection;
import dev.tessera.ingest.row.SourceColumn;
import java.util.ArrayList;
import java.util.List;

/** Finds the columns of a projection among the fields that a file's schema or header lists. */
public final class FileSchema {
    private final FileSlice file;
    private final List<SourceField> fields;
    private final List<FieldPath> paths;
    private final FieldMatcher matcher;

    public FileSchema(FileSlice file, List<SourceField> fields, Projection projection) {
        this.file = file;
        this.fields = fields;
        this.paths = fields.stream().map(field -> FieldPath.of(field.path())).toList();
        this.matcher = FieldMatcher.ofSchema(projection);
    }

    /** The place of a column's field, or -1 if there is none. Fails if there are two, or one that it cannot hold. */
    public int find(SourceColumn column) {
        List<Integer> best = bestMatches(column);
        if (best.isEmpty()) {
            requireNotNested(column);
            return -1;
        } else if (best.stream().noneMatch(place -> fields.get(place).readable())) {
            throw unreadable(column);
        } else if (best.size() > 1) {
            throw file.invalid(FieldMatcher.ambiguity(column, paths.get(best.get(0)), paths.get(best.get(1))));
        }
        return best.get(0);
    }

    /** Whether there is a field that the column spells letter for letter. */
    public boolean hasExactly(SourceColumn column) {
        return paths.stream().anyMatch(path -> matcher.isExact(column, path));
    }

    private List<Integer> bestMatches(SourceColumn column) {
        long best = FieldMatcher.NO_MATCH;
        List<Integer> places = new ArrayList<>();
        for (int place = 0; place < paths.size(); place++) {
            long rank = matcher.rank(column, paths.get(place));
            long withParents = Math.max(rank, matcher.rankOfParents(column, paths.get(place)));
            if (withParents > best && (FieldMatcher.isWhole(rank) || withParents > rank)) {
                best = withParents;
                places.clear();
            }
            if (rank == best && FieldMatcher.isWhole(rank)) {
                places.add(place);
            }
        }
        return places;
    }

    /** The file has what the column names, so NULL would be wrong. */
    private void requireNotNested(SourceColumn column) {
        for (FieldPath wanted : matcher.paths(column)) {
            for (int place = 0; place < paths.size(); place++) {
                FieldPath field = paths.get(place);
                if (!fields.get(place).readable() && wanted.startsWith(field) && !field.startsWith(wanted)) {
                    throw file.invalid("the path " + column.field() + " leads into the list or map " + field
                            + ", whose elements can be read only from JSON; store the value as a column of its own");
                } else if (field.steps().size() > wanted.steps().size()
                        && field.parts().size() > wanted.parts().size()
                        && field.startsWith(wanted)) {
                    throw unreadable(column);
                }
            }
        }
    }

    private RuntimeException unreadable(SourceColumn column) {
        return file.invalid("column " + column.name() + " is a list, map, struct or other type that cannot be read as "
                + column.type() + "; `path` reaches the fields of a struct");
    }
}
