package dev.tessera.coordinator.build;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tessera.batch.Reconciliation;
import dev.tessera.core.model.TimeRange;
import java.time.Instant;

/**
 * The last build of one period.
 *
 * @param version the cube version that it made; 0 if it was held back or had nothing to publish
 */
public record BuildReport(
        @JsonProperty("job_id") String jobId,
        @JsonProperty("at") Instant at,
        @JsonProperty("published") boolean published,
        @JsonProperty("version") long version,
        @JsonProperty("source") SourceListing.Signature source,
        @JsonProperty("reconciliation") Reconciliation reconciliation) {
    public TimeRange period() {
        return reconciliation.period();
    }
}
