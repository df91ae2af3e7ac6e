package dev.tessera.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.core.TesseraException;
import dev.tessera.store.Json;
import dev.tessera.store.backends.StoreLocation;
import dev.tessera.store.backends.StoreSettings;
import dev.tessera.store.hadoop.HadoopSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoreConfigTest {
    @Test
    void pathsStartAtHomeAndSecretsStayHidden(@TempDir Path home) throws IOException {
        Files.createFile(home.resolve("own.keytab"));
        StoreSettings settings = read(home, """
                stores:
                  lake: {path: "s3a://lake/cubes/"}
                  near: {path: "file:///srv/cubes"}
                  east: {hbase: "zk1:2181,zk2/hbase-secure", staging: hfiles, properties: {a.b: "${SECRET}"}}
                s3: {lake: {endpoint: "http://127.0.0.1:9000", access_key: me, secret_key: "${SECRET}"}}
                kerberos: {principal: tessera@EXAMPLE.COM, keytab: own.keytab}
                """);

        assertThat(settings.localFolders()).containsExactly(home.resolve("store"), Path.of("/srv/cubes"));
        assertThat(settings.locations())
                .containsEntry("lake", new StoreLocation("s3a://lake/cubes", null, null, Map.of()))
                .containsEntry(
                        "east",
                        new StoreLocation(
                                null,
                                "zk1:2181,zk2/hbase-secure",
                                "file://" + home + "/hfiles",
                                Map.of("a.b", "hush")));
        assertThat(settings.hadoop().s3().values())
                .map(HadoopSettings.Bucket::secretKey)
                .containsExactly("hush");
        assertThat(settings + " " + settings.hadoop().s3()).doesNotContain("hush");
        assertThat(new Json().text(settings.hadoop().withoutKeytab())).doesNotContain("own.keytab");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            stores: {east: {}}                                               | either `path` or `hbase`
            stores: {east: {path: a, hbase: zk}}                             | either `path` or `hbase`
            stores: {east: {hbase: "http://zk"}}                             | a ZooKeeper quorum
            stores: {east: {path: a, staging: b}}                            | only with `hbase`
            stores: {"a:b": {path: a}}                                       | letters, digits
            block_cache_mb: 0                                                | between 1 and
            s3: {lake: {access_key: a, secret_key: b}}                       | needs its `endpoint`
            s3: {lake: {endpoint: e, access_key: a}}                         | go together
            s3: {lake: {endpoint: e, access_key: a, secret_key: "${OTHER}"}} | OTHER, which is not set
            kerberos: {principal: tessera, keytab: k}                        | needs its realm
            kerberos: {principal: tessera@A, keytab: k}                      | missing or cannot be read
            hadoop: {conf: nowhere}                                          | missing or cannot be read
            """)
    void aMistakeIsNamed(String config, String message, @TempDir Path home) {
        assertThatThrownBy(() -> read(home, config))
                .isInstanceOf(TesseraException.class)
                .hasMessageContaining(message);
    }

    private static StoreSettings read(Path home, String text) throws IOException {
        ServerConfig config = ServerConfig.read(Files.writeString(home.resolve("config.yaml"), text));
        return new StoreConfig(home, Map.of("SECRET", "hush")).settings(config);
    }
}
