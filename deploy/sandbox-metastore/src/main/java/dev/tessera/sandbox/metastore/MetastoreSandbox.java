package dev.tessera.sandbox.metastore;

import com.google.common.base.Throwables;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.sandbox.Loopback;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.DefaultPartitionExpressionProxy;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf.ConfVars;
import org.apache.hadoop.hive.metastore.events.EventCleanerTask;
import org.apache.hadoop.hive.metastore.security.HadoopThriftAuthBridge;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authorize.ProxyUsers;
import org.jspecify.annotations.Nullable;

/** A real Hive Metastore on Derby and on loopback. It keeps its state in statics, so it lives as long as its JVM. */
public final class MetastoreSandbox {
    private MetastoreSandbox() {}

    /** Returns the {@code thrift://} address once the server answers. */
    public static URI start(int port, Path directory, Map<String, String> site) throws InterruptedException {
        System.setProperty(
                "derby.stream.error.file", directory.resolve("derby.log").toString());
        // Creating the schema with a sync after every statement would double the start-up time.
        System.setProperty("derby.system.durability", "test");
        Configuration settings = settings(directory);
        site.forEach(settings::set);
        UserGroupInformation.setConfiguration(settings);
        ProxyUsers.refreshSuperUserGroupsConfiguration(settings);
        boolean kerberized = MetastoreConf.getBoolVar(settings, ConfVars.USE_THRIFT_SASL);
        AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
        Thread server = new Thread(
                () -> {
                    try {
                        HiveMetaStore.startMetaStore(port, HadoopThriftAuthBridge.getBridge(), settings);
                    } catch (Throwable e) {
                        failure.set(e);
                    }
                },
                "metastore");
        server.setDaemon(true);
        server.start();

        URI address = URI.create("thrift://" + Loopback.address(port));
        while (!(kerberized ? MetastoreAdmin.listens(address) : MetastoreAdmin.answers(address))) {
            Throwable cause = failure.get();
            if (cause != null) {
                throw new TesseraException(
                        ErrorCode.UNAVAILABLE, "the metastore did not start: " + Throwables.getRootCause(cause), cause);
            }
            server.join(100);
        }
        return address;
    }

    private static Configuration settings(Path directory) {
        Configuration settings = MetastoreConf.newMetastoreConf();
        MetastoreConf.setVar(
                settings, ConfVars.CONNECT_URL_KEY, "jdbc:derby:" + directory.resolve("database") + ";create=true");
        MetastoreConf.setVar(settings, ConfVars.WAREHOUSE, "file:" + directory.resolve("warehouse"));
        MetastoreConf.setVar(settings, ConfVars.THRIFT_BIND_HOST, Loopback.HOST);
        // The jars hold no schema scripts, so DataNucleus creates the tables.
        MetastoreConf.setBoolVar(settings, ConfVars.AUTO_CREATE_ALL, true);
        MetastoreConf.setBoolVar(settings, ConfVars.SCHEMA_VERIFICATION, false);
        // The defaults of these name classes of Hive's query engine.
        MetastoreConf.setVar(
                settings, ConfVars.EXPRESSION_PROXY_CLASS, DefaultPartitionExpressionProxy.class.getName());
        MetastoreConf.setVar(settings, ConfVars.TASK_THREADS_ALWAYS, EventCleanerTask.class.getName());
        MetastoreConf.setVar(settings, ConfVars.TASK_THREADS_REMOTE_ONLY, EventCleanerTask.class.getName());
        return settings;
    }
}
