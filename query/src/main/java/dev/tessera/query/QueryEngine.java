package dev.tessera.query;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.tessera.core.TesseraException;
import dev.tessera.core.column.DataType;
import dev.tessera.core.model.Expr;
import dev.tessera.core.segment.SegmentSource;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.core.timeline.StreamCondition;
import dev.tessera.query.api.QueryRequest;
import dev.tessera.query.api.QuerySettings;
import dev.tessera.query.api.Restrictions;
import dev.tessera.query.api.StatementDescription;
import dev.tessera.query.exec.Budget;
import dev.tessera.query.exec.Execution;
import dev.tessera.query.exec.Operator;
import dev.tessera.query.exec.Operators;
import dev.tessera.query.exec.ScanThrottle;
import dev.tessera.query.exec.SharedMemory;
import dev.tessera.query.match.Planner;
import dev.tessera.query.plan.Plan;
import dev.tessera.query.scan.Scanner;
import dev.tessera.query.statement.Namespace;
import dev.tessera.query.statement.Projects;
import dev.tessera.query.statement.Shape;
import dev.tessera.query.statement.Statement;
import dev.tessera.query.statement.StatementCompiler;
import dev.tessera.sql.dialect.SqlTable;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Answers SQL from cubes, exactly or not at all. Safe for many threads. Every failure is a {@link TesseraException}.
 *
 * <p>A statement passes through four steps. {@link Shape} takes its constants out; Calcite and {@link StatementCompiler} make a
 * {@link Plan} of what is left; {@link Planner} matches that to cubes and gives operators; and an {@link Execution} runs
 * those on one version of the data. The middle two are cached until a cube's definition changes.
 */
public final class QueryEngine implements AutoCloseable {
    private static final int CACHED_CHARACTERS = 8 << 20;
    /** A plan takes room however short its statement is. */
    private static final int MIN_STATEMENT_WEIGHT = 2 << 10;

    private static final Duration TURN = Duration.ofMillis(100);

    private final Projects projects;
    private final Function<String, StreamCondition> streams;
    private final StatementCompiler compiler;
    private final QuerySettings settings;
    private final Clock clock;
    private final SharedMemory memory;
    private final ScanThrottle turns;
    private final ExecutorService helpers;
    private final ResultCache results = new ResultCache();
    private final Cache<Key, Statement> statements = Caffeine.newBuilder()
            .maximumWeight(CACHED_CHARACTERS)
            .<Key, Statement>weigher((key, statement) ->
                    Math.max(MIN_STATEMENT_WEIGHT, key.text().length()))
            .executor(Runnable::run)
            .build();

    private record Key(Namespace namespace, String text, List<DataType> parameters) {}

    /** The supplier must be cheap, and return the same list until something is committed. Streams are by cube id. */
    public QueryEngine(
            Supplier<List<CubeState>> cubes,
            Function<String, StreamCondition> streams,
            SegmentSource segments,
            QuerySettings settings,
            Clock clock) {
        this.projects = new Projects(cubes);
        this.streams = streams;
        this.compiler = new StatementCompiler(new Planner(new Scanner(segments)));
        this.settings = settings;
        this.clock = clock;
        this.turns = new ScanThrottle(settings.threads(), TURN);
        this.memory = new SharedMemory(
                Math.max(settings.maxMemoryBytes(), Runtime.getRuntime().maxMemory() / 2));
        this.helpers = Executors.newFixedThreadPool(
                Math.max(1, settings.threads() - 1),
                new ThreadFactoryBuilder()
                        .setNameFormat("query-%d")
                        .setDaemon(true)
                        .build());
    }

    public QueryResult execute(QueryRequest request) {
        return execute(request, Restrictions.NONE);
    }

    /** Plans the statement and chooses its data, so a refusal comes from here. Rows are computed as they are fetched. */
    public QueryResult execute(QueryRequest request, Restrictions restrictions) {
        long start = System.nanoTime();
        Projects.View view = projects.view(request.project(), restrictions.rowFilters());
        Shape shape = Shape.lifting(request.sql(), request.parameters());
        Statement statement = statements.getIfPresent(key(view, shape));
        if (statement == null) {
            try {
                statement = statement(key(view, shape));
            } catch (TesseraException e) {
                // Some places take no parameter. And if the statement is wrong, the error should quote it as written.
                Shape written = Shape.asWritten(request.sql(), request.parameters());
                if (written.equals(shape)) {
                    throw e;
                }
                shape = written;
                statement = statement(key(view, shape));
            }
        }
        long planned = System.nanoTime();
        List<Expr.Literal> values = shape.values();
        Instant now = clock.instant();
        Statement compiled = statement;
        Execution execution = new Execution(
                expression -> compiled.bind(expression, values, now),
                view.cubes(),
                streams,
                new Budget(settings.returningAtMost(restrictions.maxRows()), clock, memory, turns),
                helpers);
        try {
            execution.budget().resume(planned - start);
            ResultCache.Key key = new ResultCache.Key(view.namespace(), shape);
            Operator source = request.cache() ? results.replay(key, view.cubes(), execution) : null;
            boolean cached = source != null;
            if (source == null) {
                source = Operators.inSmallBatches(statement.root().open(execution));
                source = request.cache() ? results.recording(key, source, execution) : source;
            }
            return new QueryResult(
                    statement.description().columns(),
                    execution,
                    source,
                    cached,
                    planned - start,
                    System.nanoTime() - planned);
        } catch (RuntimeException e) {
            execution.budget().release();
            throw e;
        }
    }

    public StatementDescription describe(String sql, List<@Nullable DataType> knownTypes, String project) {
        return describe(sql, knownTypes, project, Restrictions.NONE);
    }

    /** Validates a statement without running it. A parameter whose type is not known takes that of its place. */
    public StatementDescription describe(
            String sql, List<@Nullable DataType> knownTypes, String project, Restrictions restrictions) {
        return statement(new Key(
                        projects.view(project, restrictions.rowFilters()).namespace(), sql, knownTypes))
                .description();
    }

    /** The source tables and the cubes' flat tables, by name. */
    public List<SqlTable> tables(String project, Restrictions restrictions) {
        return projects.view(project, restrictions.rowFilters()).namespace().tables();
    }

    public long resultCacheHits() {
        return results.hits();
    }

    public long resultCacheMisses() {
        return results.misses();
    }

    @Override
    public void close() {
        helpers.shutdown();
    }

    /** Compiles outside the cache's locks, which would hold up other statements. */
    private Statement statement(Key key) {
        Statement statement = statements.getIfPresent(key);
        if (statement == null) {
            statement = compiler.compile(key.text(), key.parameters(), key.namespace());
            statements.put(key, statement);
        }
        return statement;
    }

    private static Key key(Projects.View view, Shape shape) {
        List<DataType> types = new ArrayList<>(shape.values().size());
        shape.values().forEach(value -> types.add(value.type()));
        return new Key(view.namespace(), shape.text(), types);
    }
}
