package dev.tessera.server;

import com.google.common.collect.MapDifference;
import com.google.common.collect.Maps;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.store.cluster.Node;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The catalog names a file's store and not its place, so a store's name must mean the same to all servers. */
final class StoreAgreement {
    private static final Logger LOG = LoggerFactory.getLogger(StoreAgreement.class);

    private StoreAgreement() {}

    /** A store that one of them lacks is only logged, since servers get a new one restart by restart. Using it there fails. */
    static void check(Node self, Node other) {
        MapDifference<String, String> stores = Maps.difference(self.stores(), other.stores());
        stores.entriesDiffering().forEach((name, places) -> {
            throw new TesseraException(
                    ErrorCode.CONFLICT,
                    "Store " + name + " is " + places.leftValue() + " here, but " + places.rightValue()
                            + " for the server at " + other.url()
                            + ". Write it the same under `stores`; to move a store, stop all servers first.");
        });
        stores.entriesOnlyOnRight().keySet().forEach(name -> warn(name, self, other));
        stores.entriesOnlyOnLeft().keySet().forEach(name -> warn(name, other, self));
    }

    private static void warn(String store, Node lacking, Node having) {
        LOG.warn(
                "The server at {} lacks store {}, which the one at {} has. What needs it fails there until it is added under `stores`.",
                lacking.url(),
                store,
                having.url());
    }
}
