package dev.tessera.core.segment;

import dev.tessera.core.aggregate.AggregateFunction;
import dev.tessera.core.aggregate.Aggregator;
import dev.tessera.core.column.Rows;
import dev.tessera.core.column.Vector;
import dev.tessera.core.group.Ranking;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Rows of a cuboid in memory: a column of dictionary ids for each dimension, and a vector of states for each measure. */
public record Cells(int[][] ids, List<Vector> states, int rows) {
    /** Merges the rows of all pieces, of which there must be one at least, into one row a key, sorted by key. */
    public static Cells rollUp(List<Cells> pieces, int[] cardinalities, List<AggregateFunction> functions) {
        int rows = pieces.stream().mapToInt(Cells::rows).reduce(0, Math::addExact);
        int[][] keys = new int[cardinalities.length][];
        Arrays.setAll(keys, column -> concat(pieces, column, rows));
        Ranking ranking = Ranking.ofIds(keys, cardinalities, rows);
        int[] representatives = ranking.representatives();
        Arrays.setAll(keys, column -> Rows.select(keys[column], representatives, ranking.count()));

        List<Aggregator> aggregators =
                functions.stream().map(AggregateFunction::newAggregator).toList();
        int start = 0;
        for (Cells piece : pieces) {
            int[] groups = pieces.size() == 1
                    ? ranking.ranks()
                    : Arrays.copyOfRange(ranking.ranks(), start, start + piece.rows);
            for (int measure = 0; measure < aggregators.size(); measure++) {
                aggregators.get(measure).merge(groups, piece.states.get(measure), ranking.count());
            }
            start += piece.rows;
        }
        return new Cells(
                keys,
                aggregators.stream()
                        .map(aggregator -> aggregator.states(ranking.count()))
                        .toList(),
                ranking.count());
    }

    public Cells select(int[] selected, int count) {
        int[][] keys = new int[ids.length][];
        Arrays.setAll(keys, column -> Rows.select(ids[column], selected, count));
        List<Vector> selectedStates = new ArrayList<>(states.size());
        states.forEach(vector -> selectedStates.add(vector.select(selected, count)));
        return new Cells(keys, selectedStates, count);
    }

    public Cells slice(int from, int to) {
        return from == 0 && to == rows ? this : select(Rows.range(from, to), to - from);
    }

    /** These rows with each id replaced by its entry in that column's table; a null table keeps the ids. */
    public Cells translate(int[][] tables) {
        int[][] keys = new int[ids.length][];
        Arrays.setAll(
                keys, column -> tables[column] == null ? ids[column] : Rows.select(tables[column], ids[column], rows));
        return new Cells(keys, states, rows);
    }

    public int compare(int row, Cells other, int otherRow) {
        for (int column = 0; column < ids.length; column++) {
            if (ids[column][row] != other.ids[column][otherRow]) {
                return Integer.compare(ids[column][row], other.ids[column][otherRow]);
            }
        }
        return 0;
    }

    public long memoryBytes() {
        return 4L * ids.length * rows
                + states.stream().mapToLong(Vector::memoryBytes).sum();
    }

    private static int[] concat(List<Cells> pieces, int column, int rows) {
        if (pieces.size() == 1) {
            return pieces.get(0).ids[column];
        }
        int[] joined = new int[rows];
        int start = 0;
        for (Cells piece : pieces) {
            System.arraycopy(piece.ids[column], 0, joined, start, piece.rows);
            start += piece.rows;
        }
        return joined;
    }
}
