package dev.tessera.http;

import dev.tessera.coordinator.build.BuildLauncher;
import dev.tessera.coordinator.flink.FlinkScans;
import dev.tessera.coordinator.project.StoreChoice;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.dict.DictionaryService;
import dev.tessera.realtime.StreamLedger;
import dev.tessera.store.catalog.Catalog;
import java.util.function.Supplier;

/** What Flink tasks call. These endpoints are not for users, and change between releases. */
public final class TaskRoutes implements Routes {
    private static final int MAX_BYTES = 64 << 20;

    private final Catalog catalog;
    private final Supplier<StoreChoice> stores;
    private final Supplier<StreamLedger> ledger;
    private final Supplier<BuildLauncher> buildLauncher;
    private final FlinkScans scans;
    private final DictionaryService dictionaries;

    /** The suppliers give those of the active coordinator, which change at each takeover. */
    public TaskRoutes(
            Catalog catalog,
            Supplier<StoreChoice> stores,
            Supplier<StreamLedger> ledger,
            Supplier<BuildLauncher> buildLauncher,
            FlinkScans scans,
            DictionaryService dictionaries) {
        this.catalog = catalog;
        this.stores = stores;
        this.ledger = ledger;
        this.buildLauncher = buildLauncher;
        this.scans = scans;
        this.dictionaries = dictionaries;
    }

    /** All that a process with only the dict role serves. */
    public static Routes ofDictionaries(DictionaryService dictionaries) {
        return api -> api.on(Placement.HERE)
                .task(
                        "/dictionaries",
                        call -> dictionaries.assign(
                                Call.required(call.query("name"), "a name"), call.bytes(MAX_BYTES)));
    }

    @Override
    public void addTo(Api api) {
        api.task("/cubes/{id}", call -> {
            CubeState cube = catalog.byId(call.path("id"));
            return stores.get().definition(cube, cube.lookups());
        });
        ofDictionaries(dictionaries).addTo(api);
        api.on(Placement.HERE)
                .task(
                        "/scans/{id}/{share}/{action}",
                        call -> scans.handle(
                                call.path("id"),
                                Integer.parseInt(call.path("share")),
                                call.path("action"),
                                call.number("number", 0, Integer.MAX_VALUE),
                                call.bytes(MAX_BYTES)));
        api.task(
                "/streams/{id}/{action}",
                call -> ledger.get().handle(call.path("id"), call.path("action"), call.bytes(MAX_BYTES)));
        api.task(
                "/builds/{id}/{action}",
                call -> buildLauncher.get().handle(call.path("id"), call.path("action"), call.bytes(MAX_BYTES)));
    }
}
