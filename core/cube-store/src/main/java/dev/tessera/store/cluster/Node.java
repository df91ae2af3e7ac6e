package dev.tessera.store.cluster;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One running server.
 *
 * @param id new at each start
 * @param url where other servers reach it
 * @param certificate as PEM, the one that it shows if it has TLS
 * @param roles as {@code roles} spells them
 * @param stores by name, where each is
 */
public record Node(
        @JsonProperty("id") String id,
        @JsonProperty("url") String url,
        @JsonProperty("certificate") @Nullable String certificate,
        @JsonProperty("roles") List<String> roles,
        @JsonProperty("stores") Map<String, String> stores,
        @JsonProperty("started") Instant started) {}
