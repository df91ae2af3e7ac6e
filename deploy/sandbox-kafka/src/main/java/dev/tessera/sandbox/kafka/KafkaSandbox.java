package dev.tessera.sandbox.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.sandbox.Loopback;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;

/** A real Kafka of one node, broker and controller, in this JVM and on loopback. */
public final class KafkaSandbox implements AutoCloseable {
    private static final int NODE = 1;
    private static final String CONTROLLER = "CONTROLLER";

    private final KafkaRaftServer server;
    private final String address;

    private KafkaSandbox(KafkaRaftServer server, String address) {
        this.server = server;
        this.address = address;
    }

    /** Starts with the topics that an earlier run left in the directory, if any. */
    public static KafkaSandbox start(int port, Path directory) {
        return start(port, directory, Map.of());
    }

    /** The same with further broker settings. Clients connect to the listener named PLAINTEXT. */
    public static KafkaSandbox start(int port, Path directory, Map<String, String> overrides) {
        Path data = directory.toAbsolutePath().resolve("data");
        if (!Files.exists(data.resolve("meta.properties"))) {
            format(data);
        }
        String address = Loopback.address(port);
        Properties settings = settings(address, data);
        settings.putAll(overrides);
        KafkaRaftServer server = new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM);
        server.startup();
        return new KafkaSandbox(server, address);
    }

    /** The value for {@code bootstrap.servers}. */
    public String address() {
        return address;
    }

    @Override
    public void close() {
        server.shutdown();
        server.awaitShutdown();
    }

    private static void format(Path data) {
        try {
            new Formatter()
                    .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                    .setNodeId(NODE)
                    .setClusterId(Uuid.randomUuid().toString())
                    .setControllerListenerName(CONTROLLER)
                    .setMetadataLogDirectory(data.toString())
                    .setDirectories(List.of(data.toString()))
                    .run();
        } catch (Exception e) {
            throw new TesseraException(ErrorCode.UNAVAILABLE, "cannot prepare " + data + ": " + e.getMessage(), e);
        }
    }

    private static Properties settings(String address, Path data) {
        String controller = Loopback.address(Loopback.freePort(0));
        Properties settings = new Properties();
        settings.setProperty("process.roles", "broker,controller");
        settings.setProperty("node.id", Integer.toString(NODE));
        settings.setProperty("controller.quorum.voters", NODE + "@" + controller);
        settings.setProperty("controller.listener.names", CONTROLLER);
        settings.setProperty("listeners", "PLAINTEXT://" + address + "," + CONTROLLER + "://" + controller);
        settings.setProperty("advertised.listeners", "PLAINTEXT://" + address);
        settings.setProperty("log.dirs", data.toString());
        settings.setProperty("message.max.bytes", Integer.toString(LineProducer.MAX_REQUEST_BYTES));
        settings.setProperty("offsets.topic.replication.factor", "1");
        settings.setProperty("offsets.topic.num.partitions", "1");
        settings.setProperty("transaction.state.log.replication.factor", "1");
        settings.setProperty("transaction.state.log.min.isr", "1");
        settings.setProperty("transaction.state.log.num.partitions", "1");
        settings.setProperty("group.initial.rebalance.delay.ms", "0");
        // Trials replay old events, which must not expire by their timestamps.
        settings.setProperty("log.retention.ms", "-1");
        // The default is 128 MB of heap.
        settings.setProperty("log.cleaner.dedupe.buffer.size", Integer.toString(4 << 20));
        return settings;
    }
}
