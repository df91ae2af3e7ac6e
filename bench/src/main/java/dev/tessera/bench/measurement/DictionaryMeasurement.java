package dev.tessera.bench.measurement;

import dev.tessera.bench.comparison.Answers;
import dev.tessera.bench.comparison.IdTally;
import dev.tessera.bench.comparison.Report;
import dev.tessera.bench.peer.Peer;
import dev.tessera.bench.peer.PeerProcess;
import dev.tessera.bench.workload.DictionaryValues;
import dev.tessera.cli.output.Cell;
import dev.tessera.client.ApiClient;
import dev.tessera.client.ServerAddress;
import dev.tessera.core.column.BytesVector;
import dev.tessera.core.column.DataType;
import dev.tessera.dict.DictionaryClient;
import dev.tessera.dict.DictionaryEndpoint;
import dev.tessera.dict.IdAssigner;
import dev.tessera.service.access.AccessTokens;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Tessera is asked as its Flink tasks ask: over HTTP, in batches, by a thread for each core, here with no cache. */
@Command(name = "dictionary", description = "New values and lookups, against Kylin's AppendTrieDictionary.")
public final class DictionaryMeasurement extends Measurement {
    private static final int BATCH = 32_768;
    private static final int WARM_UP_VALUES = 2_000_000;
    private static final String OWNER =
            "{name: %1$s_cube, tables: {%1$s: {columns: {id: string}, batch: {files: unbuilt.csv}}},"
                    + " measures: [COUNT(DISTINCT id)], dictionaries: {id: %1$s}}";

    @Option(names = "--values", paramLabel = "N", description = "Unsorted strings of 11 bytes.")
    int count = 5_000_000;

    @Option(names = "--heap", paramLabel = "SIZE", description = "The server's heap, such as 1g.")
    @Nullable
    String heap;

    @Option(names = "--step", paramLabel = "N", description = "Tessera looks up only every Nth value.")
    int step = 1;

    @Override
    protected void run(Bench bench) throws Exception {
        String options = System.getenv().getOrDefault("TESSERA_JAVA_OPTS", "") + (heap == null ? "" : " -Xmx" + heap);
        Server server = bench.startServer(Map.of("TESSERA_JAVA_OPTS", options));
        DictionaryValues warmUp = new DictionaryValues(Math.min(count, WARM_UP_VALUES));
        DictionaryValues values = new DictionaryValues(count);
        measure(server, "warm_up", warmUp);
        List<Costs> ours = measure(server, "users", values);
        server.process().close();
        List<Double> theirs = new ArrayList<>();
        if (bench.withPeers()) {
            try (PeerProcess kylin = Peer.KYLIN.start(bench.nextLog("kylin"))) {
                kylin.ask(bench.scratch(), "warm_up", warmUp.count());
                kylin.ask(bench.scratch(), "users", count)
                        .get(0)
                        .forEach(seconds -> theirs.add(Double.valueOf(seconds)));
            }
        }
        Report report = bench.report(
                "Global dictionary: %,d values".formatted(count),
                "work",
                "Tessera /s",
                "per server CPU s",
                "Kylin /s",
                "ratio");
        for (int pass = 0; pass < ours.size(); pass++) {
            Costs costs = ours.get(pass);
            int asked = pass == 0 ? count : count / step;
            report.add(List.of(
                    Cell.text(pass == 0 ? "new values" : "lookups"),
                    Report.number(asked / costs.seconds(), 0),
                    Report.number(asked / Math.max(0.01, costs.processorSeconds()), 0),
                    theirs.isEmpty() ? Report.NONE : Report.number(count / theirs.get(pass), 0),
                    theirs.isEmpty() ? Report.NONE : Report.ratio(theirs.get(pass) / count, costs.seconds() / asked)));
        }
        report.finish();
    }

    /** The costs of adding the values, and the median cost of looking them up in another order. */
    private List<Costs> measure(Server server, String name, DictionaryValues values) throws Exception {
        // A dictionary that no cube names is collected.
        server.engine().apply(OWNER.formatted(name), Path.of("").toAbsolutePath());
        String dictionary = "default/" + name;
        ServerAddress address = new ServerAddress(
                server.location().url(), AccessTokens.forTasks(server.location().token()));
        IdAssigner client =
                new DictionaryClient(DictionaryEndpoint.of(new ApiClient(address)), 0, Duration.ofMinutes(1));
        Answers answers = new Answers();
        List<Costs> passes = List.of(new Costs(server), new Costs(server));
        DictionaryValues sample = new DictionaryValues((values.count() + step - 1) / step);
        for (int pass = 0; pass <= DictionaryValues.LOOKUP_PASSES; pass++) {
            IntUnaryOperator order = pass == 0 ? position -> position : position -> sample.shuffled(position) * step;
            int count = pass == 0 ? values.count() : sample.count();
            IdTally tally = new IdTally(step);
            Costs costs = passes.get(Math.min(pass, 1));
            costs.measure(() -> IntStream.range(0, (count + BATCH - 1) / BATCH)
                    .parallel()
                    .mapToObj(batch -> IntStream.range(batch * BATCH, Math.min(count, (batch + 1) * BATCH))
                            .map(order)
                            .toArray())
                    .forEach(indexes -> tally.add(
                            indexes,
                            client.ids(dictionary, vector(values, indexes)).values())));
            costs.awaitBackgroundWork();
            answers.check("pass " + (pass + 1), "the ids", tally.summary());
        }
        return passes;
    }

    private static BytesVector vector(DictionaryValues values, int[] indexes) {
        byte[] bytes = new byte[indexes.length * DictionaryValues.BYTES];
        int[] offsets = new int[indexes.length + 1];
        for (int row = 0; row < indexes.length; row++) {
            values.write(indexes[row], bytes, offsets[row]);
            offsets[row + 1] = offsets[row] + DictionaryValues.BYTES;
        }
        return new BytesVector(DataType.STRING, bytes, offsets, null, indexes.length);
    }
}
