package dev.tessera.bench.peer;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.datatable.DataTableFactory;
import org.apache.pinot.common.metrics.BrokerMetrics;
import org.apache.pinot.common.request.BrokerRequest;
import org.apache.pinot.common.response.broker.BrokerResponseNative;
import org.apache.pinot.core.plan.maker.InstancePlanMakerImplV2;
import org.apache.pinot.core.query.config.SegmentPrunerConfig;
import org.apache.pinot.core.query.optimizer.QueryOptimizer;
import org.apache.pinot.core.query.pruner.SegmentPrunerService;
import org.apache.pinot.core.query.reduce.BrokerReduceService;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.core.query.request.context.utils.QueryContextConverterUtils;
import org.apache.pinot.core.transport.ServerRoutingInstance;
import org.apache.pinot.segment.local.indexsegment.immutable.ImmutableSegmentLoader;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.apache.pinot.spi.utils.ReadMode;
import org.apache.pinot.sql.parsers.CalciteSqlCompiler;

/**
 * Pinot's parser, server plan and broker reduce in one process, with no network between them. Its requests are
 * {@code build PARQUET FOLDER CUBOID...}, {@code open FOLDER}, {@code ask SQL} and {@code time SQL MILLIS MIN_RUNS}.
 */
public final class PinotPeer {
    private static final long TIMEOUT_MILLIS = 600_000;

    private final int cores = Runtime.getRuntime().availableProcessors();
    private final ExecutorService workers =
            QueryThreadContext.contextAwareExecutorService(Executors.newFixedThreadPool(cores));
    private final Schema schema = PinotSegments.schema();
    private final QueryOptimizer optimizer = new QueryOptimizer();
    private final SegmentPrunerService pruner =
            new SegmentPrunerService(new SegmentPrunerConfig(new PinotConfiguration()));
    private final InstancePlanMakerImplV2 planner = new InstancePlanMakerImplV2();
    private final BrokerReduceService broker = new BrokerReduceService(new PinotConfiguration());
    private final ServerRoutingInstance server = new ServerRoutingInstance("localhost", 1, TableType.OFFLINE);
    private final List<IndexSegment> segments = new ArrayList<>();

    private PinotPeer() {
        planner.init(new PinotConfiguration(Map.of("max.execution.threads", cores)));
    }

    public static void main(String[] arguments) {
        Requests.serve(new PinotPeer()::answer);
    }

    private List<? extends List<?>> answer(List<String> request) throws Exception {
        String subject = request.get(1);
        Plan plan = () -> query(subject);
        switch (request.get(0)) {
            case "build" ->
                PinotSegments.build(Path.of(subject), Path.of(request.get(2)), request.subList(3, request.size()));
            case "open" -> {
                for (File segment : requireNonNull(new File(subject).listFiles())) {
                    segments.add(ImmutableSegmentLoader.load(segment, ReadMode.mmap));
                }
            }
            case "ask" -> {
                return plan.call();
            }
            default -> {
                Duration period = Duration.ofMillis(Long.parseLong(request.get(2)));
                return List.of(List.of(plan.medianMillis(period, Integer.parseInt(request.get(3)))));
            }
        }
        return List.of();
    }

    private List<List<String>> query(String sql) throws IOException, TimeoutException {
        QueryThreadContext context = QueryThreadContext.openForSseTest();
        try (context) {
            BrokerRequest request = CalciteSqlCompiler.compileToBrokerRequest(sql);
            optimizer.optimize(requireNonNull(request.getPinotQuery()), schema);
            Map<ServerRoutingInstance, DataTable> tables = new HashMap<>(Map.of(server, onServer(request)));
            BrokerResponseNative response =
                    broker.reduceOnDataTable(request, request, tables, TIMEOUT_MILLIS, BrokerMetrics.get());
            if (response.getExceptionsSize() > 0) {
                throw new IOException(sql + ": " + response.getExceptions());
            }
            return requireNonNull(response.getResultTable()).getRows().stream()
                    .map(row -> Stream.of(row).map(PinotPeer::text).toList())
                    .toList();
        }
    }

    private DataTable onServer(BrokerRequest request) throws IOException, TimeoutException {
        QueryContext query = QueryContextConverterUtils.getQueryContext(requireNonNull(request.getPinotQuery()));
        query.setEndTimeMs(System.currentTimeMillis() + TIMEOUT_MILLIS);
        query.setSchema(schema);
        List<SegmentContext> needed =
                pruner.prune(segments, query).stream().map(SegmentContext::new).toList();
        return DataTableFactory.getDataTable(planner.makeInstancePlan(needed, query, workers)
                .execute()
                .toDataTable()
                .toBytes());
    }

    /** Pinot's sums and maxima are doubles, even of integers. */
    private static String text(Object value) {
        return value instanceof Number number ? Long.toString(number.longValue()) : value.toString();
    }
}
