package dev.tessera.ingest.draft;

import static java.util.Objects.requireNonNull;

import dev.tessera.core.column.DataType;
import dev.tessera.core.model.Granularity;
import dev.tessera.sql.dialect.Suggestions;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A cube's time column, and the grain and the period that suit its data. */
record TimeChoice(DraftColumn column, Granularity grain, Granularity period) {
    /** Every period costs a commit when it is built, and a file when it is read. */
    private static final int MAX_MONTHS = 360;

    private static final int MAX_SPARSE_DAYS = 62;
    private static final int MAX_DENSE_DAYS = 5 * 365;
    private static final int DENSE_ROWS_A_DAY = 100_000;
    private static final int MINUTE_GRAIN_DAYS = 2;
    private static final double MIN_SHARE_IN_STREAM = 0.9;

    /** The column that is asked for, or else the likeliest of those that every row has. */
    static Optional<TimeChoice> of(List<DraftColumn> columns, Sample sample, @Nullable String asked) {
        boolean daily = isPartitionedByDay(columns, sample);
        if (asked != null) {
            return Optional.of(of(named(columns, asked), sample, daily));
        }
        return columns.stream()
                .filter(column ->
                        column.times() != null && objection(column, sample).isEmpty())
                .max(Comparator.<DraftColumn>comparingInt(
                                column -> Integer.signum(column.profile().hints.timeRank() + 1))
                        .thenComparing(column -> spread(column).hasTimesOfDay())
                        .thenComparingInt(column -> column.profile().hints.timeRank()))
                .map(column -> of(column, sample, daily));
    }

    /** Why a column of times is not the cube's time, if there is a reason. */
    static Optional<String> objection(DraftColumn column, Sample sample) {
        long rows = sample.seen().rows();
        if (column.profile().present() < rows * (sample.stream() == null ? 1 : MIN_SHARE_IN_STREAM)) {
            return Optional.of("some rows have no " + column.name());
        }
        return spread(column).months() > MAX_MONTHS
                ? Optional.of(column.name() + " is spread over more than " + MAX_MONTHS + " months")
                : Optional.empty();
    }

    private static TimeChoice of(DraftColumn column, Sample sample, boolean daily) {
        TimeSpread spread = spread(column);
        boolean live = sample.stream() != null;
        Granularity grain = Granularity.HOUR;
        if (column.type().equals(DataType.DATE) || (spread.days() > MINUTE_GRAIN_DAYS && !spread.hasTimesOfDay())) {
            grain = Granularity.DAY;
        } else if (spread.spanDays() <= MINUTE_GRAIN_DAYS && spread.hasTimesOfDay() && (live || sample.whole())) {
            grain = Granularity.MINUTE;
        }
        // A source too large to read whole fills its days, unless it is spread over many years.
        boolean sparse = sample.whole()
                ? spread.spanDays() > MAX_SPARSE_DAYS && sample.seen().rows() < (long) DENSE_ROWS_A_DAY * spread.days()
                : !live && spread.spanDays() > MAX_DENSE_DAYS;
        return new TimeChoice(column, grain, sparse && !daily ? Granularity.MONTH : Granularity.DAY);
    }

    /** Such a source gains a day at a time, and a day can be built only if it is a period. */
    private static boolean isPartitionedByDay(List<DraftColumn> columns, Sample sample) {
        return columns.stream()
                .filter(sample::isPartitionKey)
                .anyMatch(key -> key.times() == null
                        ? key.name().matches("(?i)(.*_)?(day|dd?|hour|hh?|hr)")
                        : !key.times().isMonthly());
    }

    private static DraftColumn named(List<DraftColumn> columns, String name) {
        DraftColumn column = columns.stream()
                .filter(other -> other.name().equalsIgnoreCase(name)
                        || other.profile().field.name().equalsIgnoreCase(name))
                .min(Comparator.comparing(other -> !other.profile().field.name().equals(name)))
                .orElseThrow(() -> DraftRequest.invalid("The source has no column " + name + "."
                        + Suggestions.nearest(
                                name, columns.stream().map(DraftColumn::name).toList())));
        if (column.times() == null) {
            throw DraftRequest.invalid("The column " + name + " cannot be the time: "
                    + (column.doubtful() ? column.note() : "its values are not times in any of the usual formats"));
        }
        return column;
    }

    private static TimeSpread spread(DraftColumn column) {
        return requireNonNull(column.times());
    }
}
