package dev.tessera.bench.measurement;

import dev.tessera.bench.comparison.Timing;
import dev.tessera.bench.engine.TesseraEngine;
import dev.tessera.client.ApiClient;
import dev.tessera.client.ServerAddress;
import dev.tessera.sandbox.process.ChildProcess;

/** A server that the launcher started. */
public record Server(ChildProcess process, ServerAddress location, int postgresPort) {
    public TesseraEngine engine() {
        return new TesseraEngine(location, postgresPort);
    }

    public ApiClient api() {
        return new ApiClient(location);
    }

    /** The processor time that it has used, which other load on the machine hardly changes. */
    public double processorSeconds() {
        return Timing.processorSeconds(process.handle());
    }
}
