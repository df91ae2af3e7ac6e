package dev.tessera.ingest.files;

import com.google.common.base.Suppliers;
import dev.tessera.store.hadoop.LazyHadoop;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Chooses the file system by a path's scheme. Safe for many threads. */
public final class AnyFiles implements FileStore {
    private final FileStore local = new LocalFiles();
    private final Supplier<FileStore> hadoop;

    public AnyFiles(LazyHadoop access) {
        this.hadoop = Suppliers.memoize(() -> new HadoopFiles(access));
    }

    @Override
    public Optional<Entry> find(String path) throws IOException {
        return storeOf(path).find(path);
    }

    @Override
    public List<Entry> list(String folder) throws IOException {
        return storeOf(folder).list(folder);
    }

    @Override
    public InputStream open(String path, long offset) throws IOException {
        return storeOf(path).open(path, offset);
    }

    private FileStore storeOf(String path) {
        return LocalFiles.handles(path) ? local : hadoop.get();
    }
}
