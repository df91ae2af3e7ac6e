package dev.tessera.query;

import dev.tessera.core.source.SourceReader;
import dev.tessera.query.exec.Aggregation;
import dev.tessera.query.exec.Bindings;
import dev.tessera.query.exec.PartialScan;
import dev.tessera.query.exec.PlanNode;
import dev.tessera.query.exec.ScanCluster;
import java.util.List;
import java.util.Optional;

/** Takes every scan, and runs it in three shares that know only their JSON, as Flink's tasks do. */
record DividedScans(SourceReader files, PlanJson json) implements ScanCluster {
    @Override
    public boolean takes(long bytes) {
        return bytes > 0;
    }

    @Override
    public Optional<Read> run(PartialScan scan, Bindings bindings, Receiver receiver) {
        Read total = new Read(0, 0);
        for (PlanNode share : scan.divide(3)) {
            QueryPlan plan = json.read(json.write(new QueryPlan("default", share, bindings, List.of())));
            Read read = PartialScan.of((Aggregation) plan.root())
                    .orElseThrow()
                    .run(plan.bindings(), files, 1 << 26, receiver::add);
            total = new Read(total.rows() + read.rows(), total.bytes() + read.bytes());
        }
        return Optional.of(total);
    }
}
