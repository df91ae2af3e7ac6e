package dev.tessera.store.backends;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.store.blob.BlobStore;
import dev.tessera.store.catalog.Database;
import dev.tessera.store.catalog.Installation;
import dev.tessera.store.hadoop.HadoopSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoresTest {
    @Test
    void twoNamesForOneFolderShareNothing(@TempDir Path folder) {
        StoreLocation same = StoreLocation.at(folder.toString());
        StoreSettings settings = new StoreSettings(Map.of("default", same, "east", same), HadoopSettings.NONE, 0);
        try (Stores stores = settings.open("one")) {
            stores.put("segments/a", new byte[1]);
            stores.put("east:segments/b", new byte[2]);

            assertThat(stores.everywhere("segments/"))
                    .map(stores::list)
                    .containsExactly(
                            List.of(new BlobStore.Entry("segments/a", 1)),
                            List.of(new BlobStore.Entry("east:segments/b", 2)));
            assertThatThrownBy(() -> stores.open("west:segments/c")).hasMessageContaining("no store named west");
        }
    }

    @Test
    void aRemoteFolderIsKnownHoweverItIsSpelled() {
        StoreLocation s3 = StoreLocation.at("s3a://lake/tessera");
        assertThat(s3.remoteFolderOverlapping("s3://lake")).contains("s3a://lake/tessera/");
        assertThat(s3.remoteFolderOverlapping("s3a://lake//tessera/a/")).isPresent();
        assertThat(s3.remoteFolderOverlapping("s3://lake/tessera-input")).isEmpty();

        StoreLocation hdfs = StoreLocation.at("hdfs://node:8020/data/tessera");
        assertThat(hdfs.remoteFolderOverlapping("hdfs://node/data")).isPresent();
        assertThat(hdfs.remoteFolderOverlapping("hdfs://node:9000/data")).isEmpty();
        assertThat(hdfs.remoteFolderOverlapping("/data")).isEmpty();
    }

    @Test
    void eachCatalogHasOneIdOfItsOwn(@TempDir Path folder) {
        try (Database one = Database.sqlite(folder.resolve("one.db"));
                Database other = Database.sqlite(folder.resolve("other.db"))) {
            String id = Installation.id(one);
            assertThat(Installation.id(one)).isEqualTo(id).isNotEqualTo(Installation.id(other));
        }
    }
}
