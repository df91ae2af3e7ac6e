package dev.tessera.bench.engine;

import com.google.common.io.MoreFiles;
import dev.tessera.bench.peer.Peer;
import dev.tessera.bench.peer.PeerProcess;
import dev.tessera.bench.peer.Plan;
import dev.tessera.bench.workload.Dataset;
import dev.tessera.bench.workload.Query;
import dev.tessera.bench.workload.Variant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Pinot on the events, in a JVM of its own that also times it. It has a star-tree made for each query. */
public final class PinotStarTrees implements Engine {
    private final Path log;

    public PinotStarTrees(Path log) {
        this.log = log;
    }

    @Override
    public String name() {
        return "Pinot star-trees";
    }

    /** It always has the distinct count, and keeps its segments. */
    @Override
    public Loaded load(Dataset dataset, Variant variant) throws IOException, SQLException {
        Path segments = dataset.kept("pinot", target -> build(dataset, target));
        PeerProcess pinot = Peer.PINOT.start(log);
        pinot.ask("open", segments);
        return new Loaded() {
            @Override
            public long storedBytes() throws IOException {
                long bytes = 0;
                for (Path file : MoreFiles.fileTraverser().breadthFirst(segments)) {
                    bytes += Files.size(file);
                }
                return bytes;
            }

            @Override
            public List<Plan> plans(Query query) {
                return List.of(new RemotePlan(pinot, translate(query.sql())));
            }

            @Override
            public void close() {
                pinot.close();
            }
        };
    }

    private record RemotePlan(PeerProcess pinot, String sql) implements Plan {
        @Override
        public List<List<String>> call() throws IOException {
            return pinot.ask("ask", sql);
        }

        @Override
        public double medianMillis(Duration period, int minRuns) throws IOException {
            return Double.parseDouble(
                    pinot.ask("time", sql, period.toMillis(), minRuns).get(0).get(0));
        }
    }

    private void build(Dataset dataset, Path folder) throws IOException {
        Stream<String> cuboids = dataset.workload().queries().stream()
                .map(Query::cuboid)
                .distinct()
                .sorted(Comparator.comparingInt(List::size))
                .map(cuboid -> Stream.concat(cuboid.stream(), Stream.of("dt")).collect(Collectors.joining(",")));
        try (PeerProcess pinot = Peer.PINOT.start(log)) {
            pinot.ask(Stream.concat(Stream.of("build", dataset.file("events"), folder), cuboids)
                    .toArray());
        }
    }

    /** Without a limit, Pinot returns ten rows. */
    private static String translate(String sql) {
        return sql.replace("COUNT(DISTINCT ", "DISTINCTCOUNTBITMAP(").replace("DATE '", "'")
                + (sql.contains(" LIMIT ") ? "" : " LIMIT 1000");
    }
}
