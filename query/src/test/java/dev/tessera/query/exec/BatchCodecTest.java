package dev.tessera.query.exec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.core.aggregate.AggregateDefinitions;
import dev.tessera.core.aggregate.AggregateFunction;
import dev.tessera.core.aggregate.Aggregator;
import dev.tessera.core.aggregate.StoredAggregate;
import dev.tessera.core.column.CollectionVector;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.DictionaryVector;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BatchCodecTest {
    @Test
    void bitmapsAndSketchesComeBack() {
        int rows = 20_000;
        Vector values = LongVector.of(DataType.BIGINT, LongStream.range(0, rows).toArray());
        int[] groups = IntStream.range(0, rows).map(row -> row < 5 ? 1 : 0).toArray();
        for (StoredAggregate aggregate :
                List.of(AggregateDefinitions.COUNT_DISTINCT, AggregateDefinitions.APPROX_COUNT_DISTINCT)) {
            AggregateFunction function = aggregate.over(DataType.BIGINT);
            Aggregator aggregator = function.newAggregator();
            aggregator.merge(groups, function.lift(List.of(values)), 3);
            Vector states = aggregator.states(3);
            CollectionVector copy = (CollectionVector) copy(states);
            assertThat(copy.summary(0)).isNotNull();
            assertThat(values(function.finish(copy))).isEqualTo(values(function.finish(states)));
        }
    }

    @Test
    void valuesComeBackWithAndWithoutDictionaries() {
        VectorBuilder text = new VectorBuilder(DataType.STRING, 0);
        Stream.of("", null, "𠮷").forEach(text::appendValue);
        for (Vector flat : List.of(
                text.build(),
                LongVector.of(DataType.BIGINT, -1, Long.MIN_VALUE, 1L << 31),
                LongVector.of(DataType.decimal(9, 2), -1, 0, 7))) {
            Vector encoded =
                    new DictionaryVector(flat, new Random(1).ints(50, 0, 3).toArray(), 40);
            for (Vector vector : List.of(flat, encoded, encoded.select(new int[] {3}, 1), flat.select(new int[0], 0))) {
                assertThat(copy(vector).type()).isEqualTo(vector.type());
                assertThat(values(copy(vector))).isEqualTo(values(vector));
            }
        }
    }

    private static Vector copy(Vector vector) {
        return BatchCodec.read(BatchCodec.write(new ColumnBatch(List.of(vector), vector.size())))
                .column(0);
    }

    private static List<Object> values(Vector vector) {
        return IntStream.range(0, vector.size()).mapToObj(vector::value).toList();
    }
}
