package dev.tessera.core.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.DictionaryVector;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Rows;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GroupingTest {
    @Test
    void ranksFollowKeyOrderAtAnyWidth() {
        SplittableRandom random = new SplittableRandom(2);
        for (int trial = 0; trial < 300; trial++) {
            int rows = random.nextInt(3000);
            int[] cardinalities = random.ints(random.nextInt(9), 0, trial % 3 == 0 ? 31 : 8)
                    .map(bits -> random.nextInt(1 << bits) + 1)
                    .toArray();
            int[][] tuples = Stream.generate(() -> Arrays.stream(cardinalities)
                            .map(limit -> limit - 1 - random.nextInt(Math.min(limit, 40)) * (limit / 41 + 1) % limit)
                            .toArray())
                    .limit(rows)
                    .toArray(int[][]::new);
            if (trial % 2 == 0 && cardinalities.length > 0) {
                Arrays.sort(tuples, Comparator.comparingInt(tuple -> tuple[0]));
            }
            int[][] columns = IntStream.range(0, cardinalities.length)
                    .mapToObj(column -> Arrays.stream(tuples)
                            .mapToInt(tuple -> tuple[column])
                            .toArray())
                    .toArray(int[][]::new);

            Ranking ranking = Ranking.ofIds(columns, cardinalities, rows);

            TreeSet<int[]> distinct = new TreeSet<>(Arrays::compare);
            distinct.addAll(Arrays.asList(tuples));
            List<int[]> sorted = List.copyOf(distinct);
            assertThat(ranking.count()).isEqualTo(sorted.size());
            assertThat(ranking.ranks())
                    .isEqualTo(Arrays.stream(tuples)
                            .mapToInt(tuple -> Collections.binarySearch(sorted, tuple, Arrays::compare))
                            .toArray());
        }
    }

    @Test
    void valuesRankAsTheirTypeSorts() {
        assertSorted(DataType.BIGINT, null, Long.MIN_VALUE, -1L, 0L, 1L << 32, Long.MAX_VALUE);
        assertSorted(DataType.DOUBLE, null, Double.NEGATIVE_INFINITY, -2.5, 0.0, 1e-300, 7.0, Double.NaN);
        assertSorted(DataType.STRING, null, "id-", "id-\0", "id-1234567", "id-12345670", "id-12345671", "id-2");
        assertSorted(DataType.STRING, null, "", "A", "a", "a ", "é", "\uFFFD", "𠮷");
        assertSorted(
                DataType.decimal(38, 1),
                null,
                new BigDecimal("-1" + "0".repeat(30) + ".0"),
                new BigDecimal("-0.1"),
                new BigDecimal("9".repeat(37) + ".9"));
    }

    @Test
    void groupsKeepTheirNumbersAsKeysWiden() {
        SplittableRandom random = new SplittableRandom(3);
        for (int columns : new int[] {0, 1, 2, 5, 12}) {
            List<DataType> types = IntStream.range(0, columns)
                    .mapToObj(i -> i % 2 == 0 ? DataType.STRING : DataType.BIGINT)
                    .toList();
            Grouper grouper = new Grouper(types);
            Map<List<Object>, Integer> expected = new HashMap<>();
            for (int spread = 1; spread < 600; spread *= 2) {
                ColumnBatch batch = randomBatch(types, spread, random);
                assertThat(grouper.find(batch))
                        .isEqualTo(numbers(batch, key -> expected.getOrDefault(key, columns == 0 ? 0 : -1)));
                assertThat(grouper.assign(batch))
                        .isEqualTo(numbers(batch, key -> expected.computeIfAbsent(key, added -> expected.size())));
            }
            assertThat(numbers(grouper.keys(), expected::get)).isEqualTo(Rows.range(0, expected.size()));
        }
    }

    @Test
    void longsKeepTheirNumbersBetweenArrayAndHashTable() {
        SplittableRandom random = new SplittableRandom(4);
        for (long centre : new long[] {0, Long.MIN_VALUE, Long.MAX_VALUE, Long.MAX_VALUE - 5000, 1L << 40}) {
            ValueDictionary dictionary = new ValueDictionary(DataType.BIGINT);
            Map<Long, Integer> expected = new HashMap<>();
            for (int round = 0; round < 60; round++) {
                long reach = round == 59 ? Long.MAX_VALUE : round % 20 == 5 ? 9000L * round : 100L + 300L * round;
                long[] keys = random.longs(round % 20 == 5 ? 2 : 2000, -reach, reach)
                        .map(key -> centre + key)
                        .toArray();
                Vector column = LongVector.of(DataType.BIGINT, keys);
                assertThat(dictionary.find(column))
                        .isEqualTo(Arrays.stream(keys)
                                .mapToInt(key -> expected.getOrDefault(key, -1))
                                .toArray());
                assertThat(dictionary.encode(column))
                        .isEqualTo(Arrays.stream(keys)
                                .mapToInt(key -> expected.computeIfAbsent(key, added -> expected.size()))
                                .toArray());
            }
        }
    }

    private static ColumnBatch randomBatch(List<DataType> types, int spread, SplittableRandom random) {
        List<Vector> columns = new ArrayList<>();
        for (DataType type : types) {
            VectorBuilder values = new VectorBuilder(type, 0);
            values.appendNull();
            LongStream.range(0, spread)
                    .forEach(value ->
                            values.appendValue(type.storedAsBytes() ? "x".repeat((int) value % 19) + value : value));
            Vector column = new DictionaryVector(
                    values.build(), random.ints(500, 0, spread + 1).toArray(), 500);
            columns.add(random.nextBoolean() ? column : column.flatten());
        }
        return new ColumnBatch(columns, 500);
    }

    private static int[] numbers(ColumnBatch batch, Function<List<Object>, Integer> numbering) {
        return IntStream.range(0, batch.size())
                .map(row -> numbering.apply(batch.columns().stream()
                        .map(column -> column.value(row))
                        .toList()))
                .toArray();
    }

    private static void assertSorted(DataType type, Object... ascending) {
        VectorBuilder values = new VectorBuilder(type, 0);
        int[] order = IntStream.range(0, 2 * ascending.length)
                .map(i -> ascending.length - 1 - i % ascending.length)
                .toArray();
        Arrays.stream(order).forEach(index -> values.appendValue(ascending[index]));
        assertThat(Ranking.ofValues(values.build()).ranks()).isEqualTo(order);
    }
}
