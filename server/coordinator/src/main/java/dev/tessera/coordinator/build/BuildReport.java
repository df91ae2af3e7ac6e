package dev.tessera.coordinator.build;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tessera.batch.Reconciliation;
import dev.tessera.core.model.TimeRange;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The last build of one period.
 *
 * @param version the cube version that it made; 0 if it was held back or had nothing to publish
 * @param listedAt when it listed its source; null in reports of earlier releases
 */
public record BuildReport(
        @JsonProperty("job_id") String jobId,
        @JsonProperty("at") Instant at,
        @JsonProperty("published") boolean published,
        @JsonProperty("version") long version,
        @JsonProperty("source") SourceListing.Signature source,
        @JsonProperty("reconciliation") Reconciliation reconciliation,

        @JsonProperty("listed_at") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        Instant listedAt) {
    public TimeRange period() {
        return reconciliation.period();
    }
}
