package dev.tessera.soak;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import dev.tessera.client.ApiClient;
import dev.tessera.client.ServerAddress;
import dev.tessera.sandbox.process.ChildProcess;
import dev.tessera.sandbox.process.CommandResult;
import dev.tessera.sandbox.process.Launcher;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** A broker, and two servers of each role, on one PostgreSQL catalog and one store. */
final class ClusterDeployment implements AutoCloseable {
    static final String QUERY = "query";
    static final String COORDINATOR = "coordinator";
    static final String DICT = "dict";

    private static final String PASSWORD = "&password=";

    private final ChildProcess broker;
    private final List<ServerProcess> members = new ArrayList<>();
    private final String password;

    /** The catalog's URL ends in its password, which the servers get from their environment instead. */
    ClusterDeployment(Path folder, String catalog, int leaseSeconds) throws IOException {
        int split = catalog.lastIndexOf(PASSWORD);
        checkArgument(split > 0, "the catalog's URL must end in %s...", PASSWORD);
        this.password = catalog.substring(split + PASSWORD.length());
        String settings = "catalog: '%s'\nstores: {default: {path: '%s'}}\nlease_seconds: %d\n"
                .formatted(catalog.substring(0, split), folder.resolve("store"), leaseSeconds);
        this.broker = Launcher.current().startSandbox("kafka", folder.resolve("kafka"));
        for (String role : List.of(QUERY, COORDINATOR, DICT)) {
            for (int number = 1; number <= 2; number++) {
                members.add(new ServerProcess(role, folder.resolve(role + number), settings, password));
            }
        }
    }

    String kafka() throws InterruptedException {
        return broker.awaitAddress();
    }

    List<ServerProcess> members(String role) {
        return members.stream().filter(member -> member.role().equals(role)).toList();
    }

    void awaitReady(String role) throws InterruptedException {
        for (ServerProcess member : members(role)) {
            member.awaitReady();
        }
    }

    /** A query server that is up, as a load balancer would pick one. */
    ServerAddress entrance() {
        return members(QUERY).stream()
                .flatMap(member -> member.location().stream())
                .findFirst()
                .orElseThrow();
    }

    CommandResult command(String... arguments) {
        return CommandResult.run(entrance(), arguments);
    }

    /** Nothing during a takeover. */
    Optional<ServerProcess> activeCoordinator() {
        Set<String> active = new ApiClient(entrance())
                .get("/nodes")
                .valueStream()
                .filter(node -> node.path("active").asBoolean())
                .map(node -> node.path("url").asText())
                .collect(Collectors.toSet());
        return members(COORDINATOR).stream()
                .filter(member -> member.location()
                        .filter(location -> active.contains(location.url()))
                        .isPresent())
                .findAny();
    }

    void checkNoLogHasThePassword() {
        members.forEach(member -> checkState(!member.output().contains(password), "%s logged the password", member));
    }

    @Override
    public void close() {
        members.forEach(ServerProcess::discard);
        broker.kill();
    }
}
