package dev.tessera.bench.tuning;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tessera.bench.comparison.Answers;
import dev.tessera.bench.comparison.Timing;
import dev.tessera.bench.workload.Dataset;
import dev.tessera.client.ApiClient;
import dev.tessera.client.JobWaiter;
import dev.tessera.testing.DuckDb;
import java.util.HashSet;
import java.util.List;

/**
 * Builds the {@link Dashboards} cube, lets it see one day's queries, and applies the advice. Another day's queries, which
 * the advice knows nothing of, are then asked of it and of an untuned build, and each answer must equal DuckDB's.
 */
public final class TuningTrial {
    private static final String CUBE = ApiClient.path("cubes", Dashboards.CUBE);

    private final ApiClient api;
    private final Dashboards dashboards;
    private final Dataset dataset;
    private final int queries;

    /** How the second day's queries fared. */
    public record Figures(long bytes, int cuboids, double rowsPerQuery, double millisPerQuery) {}

    public record Outcome(Figures untuned, Figures tuned, JsonNode advice, double tuningSeconds) {}

    public TuningTrial(ApiClient api, Dashboards dashboards, Dataset dataset, int queries) {
        this.api = api;
        this.dashboards = dashboards;
        this.dataset = dataset;
        this.queries = queries;
    }

    /** Leaves the tuned cube in the server. It has this budget, and the untuned one has the default. */
    public Outcome run(double budget) throws Exception {
        List<String> unseen = dashboards.traffic(2, queries);
        Answers answers = new Answers();
        try (DuckDb reference = DuckDb.inMemory()) {
            String table = dashboards.tables().get(0);
            reference.execute("CREATE TABLE " + table + " AS FROM " + DuckDb.literal(dataset.file(table)));
            for (String sql : new HashSet<>(unseen)) {
                answers.check("DuckDB", sql, reference.query(sql));
            }
        }
        build(dashboards.cube());
        Figures untuned = measure("untuned", unseen, answers);

        // A new cube has no usage.
        build(dashboards.cube() + "cuboids: {budget: " + budget + "}\n");
        dashboards.traffic(1, queries).forEach(this::ask);
        JsonNode advice = api.get(CUBE + "/advice");
        double seconds = Timing.seconds(() -> runJob("/advice/apply"));
        return new Outcome(untuned, measure("tuned", unseen, answers), advice, seconds);
    }

    private void build(String cube) {
        api.post(
                "/cubes",
                ApiClient.body()
                        .put("text", cube)
                        .put("path", dataset.folder().resolve("cube.yaml").toString())
                        .put("rebuild", true));
        runJob("/build");
    }

    private void runJob(String path) {
        JobWaiter.checkSucceeded(JobWaiter.await(api, api.post(CUBE + path, ApiClient.body()), state -> {}));
    }

    private Figures measure(String state, List<String> traffic, Answers answers) {
        long rows = 0;
        double[] millis = new double[traffic.size()];
        for (int index = 0; index < millis.length; index++) {
            JsonNode answer = ask(traffic.get(index));
            answers.check(
                    state,
                    traffic.get(index),
                    answer.path("rows")
                            .valueStream()
                            .map(row -> row.valueStream().map(JsonNode::asText).toList())
                            .toList());
            rows += answer.at("/stats/rows_scanned").asLong();
            millis[index] = answer.at("/stats/stages_ms/execute").asDouble();
        }
        return new Figures(
                api.get(CUBE + "/segments").findValues("bytes").stream()
                        .mapToLong(JsonNode::asLong)
                        .sum(),
                api.get(CUBE + "/cuboids").path("cuboids").size(),
                (double) rows / traffic.size(),
                Timing.median(millis));
    }

    private JsonNode ask(String sql) {
        return api.post("/sql", ApiClient.body().put("sql", sql).put("cache", false));
    }
}
