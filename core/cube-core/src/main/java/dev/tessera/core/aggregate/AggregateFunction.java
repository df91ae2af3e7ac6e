package dev.tessera.core.aggregate;

import com.google.common.hash.Hashing;
import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.CollectionVector;
import dev.tessera.core.column.DataType;
import dev.tessera.core.column.LongVector;
import dev.tessera.core.column.Rows;
import dev.tessera.core.column.Vector;
import dev.tessera.core.column.VectorBuilder;
import java.nio.ByteBuffer;

/**
 * An aggregate over one input type. A row is {@linkplain #lift lifted} to a state, states are merged by an
 * {@link Aggregator} any number of times in any order, and a state is {@linkplain #finish finished} to a value.
 *
 * <p>The state of COUNT is a BIGINT; that of MIN, MAX and a SUM of doubles is the value itself. The state of an exact SUM
 * is its unscaled value: a long, or 128 bits in a vector where any row needs them. VARIANCE has
 * {@link Moments}, and the others a {@link CollectionVector}.
 */
public record AggregateFunction(AggregateKind kind, DataType input) {
    static final DataType WIDE_SUM = DataType.decimal(DataType.MAX_PRECISION, 0);

    public DataType resultType() {
        return switch (kind) {
            case COUNT, COUNT_DISTINCT, APPROX_COUNT_DISTINCT -> DataType.BIGINT;
            case MIN, MAX -> input;
            case VARIANCE, APPROX_PERCENTILE -> DataType.DOUBLE;
            case SUM ->
                input.kind() == DataType.Kind.DECIMAL
                        ? DataType.decimal(DataType.MAX_PRECISION, input.scale())
                        : input.integral() ? DataType.BIGINT : DataType.DOUBLE;
        };
    }

    /** The type of a vector of states in the given physical form. */
    public DataType stateType(boolean asBytes) {
        if (exactSum()) {
            return asBytes ? WIDE_SUM : DataType.BIGINT;
        }
        return kind == AggregateKind.VARIANCE ? DataType.STRING : resultType();
    }

    /** The state of each single row. COUNT_DISTINCT takes longs: the caller gives ids to values stored as bytes. */
    public Vector lift(Vector values) {
        return switch (kind) {
            case COUNT -> presence(values);
            case MIN, MAX -> values.flatten();
            case SUM -> retyped(values.flatten());
            case VARIANCE -> Moments.lift(values.flatten(), null);
            case COUNT_DISTINCT -> singletons((LongVector) values.flatten());
            case APPROX_COUNT_DISTINCT -> singletons(hashes(values.flatten()));
            case APPROX_PERCENTILE -> singletons(doubles(values.flatten()));
        };
    }

    public Aggregator newAggregator() {
        return switch (kind) {
            case COUNT -> new CountAggregator();
            case SUM -> exactSum() ? new ExactSumAggregator() : new DoubleSumAggregator();
            case MIN, MAX ->
                input.storedAsBytes()
                        ? new BytesExtremeAggregator(input, kind == AggregateKind.MAX)
                        : new LongExtremeAggregator(input, kind == AggregateKind.MAX);
            case VARIANCE -> new Moments();
            case COUNT_DISTINCT -> new CollectionAggregator(new IdSets());
            case APPROX_COUNT_DISTINCT -> new CollectionAggregator(new DistinctSketches());
            case APPROX_PERCENTILE -> new CollectionAggregator(new QuantileSketches());
        };
    }

    /** The values of states, as {@link #resultType}. Variances and percentiles are read by their own classes. */
    public Vector finish(Vector states) {
        return switch (kind) {
            case COUNT, MIN, MAX -> states;
            case SUM -> exactSum() ? ExactSumAggregator.finish(states, resultType()) : states;
            case COUNT_DISTINCT -> IdSets.counts((CollectionVector) states);
            case APPROX_COUNT_DISTINCT -> DistinctSketches.estimates((CollectionVector) states);
            case VARIANCE, APPROX_PERCENTILE -> throw new IllegalStateException(kind + " has several results");
        };
    }

    /** Reads what {@link CollectionVector.Summary#serialized} wrote. */
    public CollectionVector.Summary readSummary(ByteBuffer bytes) {
        return switch (kind) {
            case COUNT_DISTINCT -> IdSets.read(bytes);
            case APPROX_COUNT_DISTINCT, APPROX_PERCENTILE -> SketchBytes.copyOf(bytes);
            case COUNT, SUM, MIN, MAX, VARIANCE -> throw new IllegalStateException(kind + " has no summaries");
        };
    }

    private boolean exactSum() {
        return kind == AggregateKind.SUM && input.kind() != DataType.Kind.DOUBLE;
    }

    private Vector retyped(Vector values) {
        if (values instanceof BytesVector wide) {
            return new BytesVector(stateType(true), wide.bytes(), wide.offsets(), wide.nulls(), wide.size());
        }
        LongVector narrow = (LongVector) values;
        return new LongVector(stateType(false), narrow.values(), narrow.nulls(), narrow.size());
    }

    private static Vector presence(Vector values) {
        long[] counts = new long[values.size()];
        for (int row = 0; row < counts.length; row++) {
            counts[row] = values.isNull(row) ? 0 : 1;
        }
        return LongVector.of(DataType.BIGINT, counts);
    }

    private static Vector singletons(LongVector values) {
        int size = values.size();
        if (values.nulls() == null) {
            return new CollectionVector(values.values(), Rows.range(0, size + 1), null, size);
        }
        long[] members = new long[size];
        int[] offsets = new int[size + 1];
        for (int row = 0; row < size; row++) {
            members[offsets[row]] = values.values()[row];
            offsets[row + 1] = offsets[row] + (values.isNull(row) ? 0 : 1);
        }
        return new CollectionVector(members, offsets, null, size);
    }

    private static LongVector hashes(Vector values) {
        if (!(values instanceof BytesVector text)) {
            return (LongVector) values;
        }
        long[] hashes = new long[text.size()];
        for (int row = 0; row < hashes.length; row++) {
            hashes[row] = Hashing.farmHashFingerprint64()
                    .hashBytes(text.bytes(), text.offsets()[row], text.length(row))
                    .asLong();
        }
        return new LongVector(DataType.BIGINT, hashes, text.nulls(), hashes.length);
    }

    private LongVector doubles(Vector values) {
        if (input.kind() == DataType.Kind.DOUBLE) {
            return (LongVector) values;
        }
        double unit = Math.pow(10, input.scale());
        VectorBuilder doubles = new VectorBuilder(DataType.DOUBLE, values.size());
        for (int row = 0; row < values.size(); row++) {
            if (values.isNull(row)) {
                doubles.appendNull();
            } else if (values instanceof BytesVector wide) {
                doubles.appendDouble(wide.decimal(row).doubleValue());
            } else {
                doubles.appendDouble(((LongVector) values).values()[row] / unit);
            }
        }
        return (LongVector) doubles.build();
    }
}
