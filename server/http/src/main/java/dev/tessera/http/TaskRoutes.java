package dev.tessera.http;

import dev.tessera.coordinator.Coordinator;
import dev.tessera.core.timeline.CubeState;
import dev.tessera.dict.DictionaryService;
import dev.tessera.store.catalog.Catalog;
import java.util.function.Supplier;

/** What Flink tasks call. These endpoints are not for users, and change between releases. */
public final class TaskRoutes implements Routes {
    private static final int MAX_BYTES = 64 << 20;

    private final Catalog catalog;
    private final Supplier<Coordinator> coordinator;
    private final DictionaryService dictionaries;

    public TaskRoutes(Catalog catalog, Supplier<Coordinator> coordinator, DictionaryService dictionaries) {
        this.catalog = catalog;
        this.coordinator = coordinator;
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
            return coordinator.get().stores().definition(cube, cube.lookups());
        });
        ofDictionaries(dictionaries).addTo(api);
        api.task(
                "/streams/{id}/{action}",
                call -> coordinator.get().ledger().handle(call.path("id"), call.path("action"), call.bytes(MAX_BYTES)));
        api.task(
                "/builds/{id}/{action}",
                call -> coordinator
                        .get()
                        .buildLauncher()
                        .handle(call.path("id"), call.path("action"), call.bytes(MAX_BYTES)));
    }
}
