package dev.tessera.bench.workload;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.tessera.testing.DuckDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Locale;

/** A workload's tables at one size, as Parquet files in a folder that also keeps whatever is made from them. */
public record Dataset(Workload workload, long rows, Path folder) {
    /** Writes a file or a folder. */
    public interface Generator {
        void write(Path target) throws IOException, SQLException;
    }

    /** Generates the files unless an earlier run left them in the cache. */
    public static Dataset cached(Workload workload, long rows, Path cache) throws IOException, SQLException {
        checkArgument(rows >= 1, "a workload needs at least one row");
        Path folder = kept(cache.resolve(workload.name() + "-" + rows).toAbsolutePath(), target -> {
            Dataset partial = new Dataset(workload, rows, Files.createDirectory(target));
            // In a file, since the tables may be larger than the memory.
            try (DuckDb database = DuckDb.inFile(target.resolveSibling("tables.duckdb"))) {
                workload.generate(database, rows);
                for (String table : workload.tables()) {
                    database.execute("COPY %s TO %s (FORMAT parquet, COMPRESSION snappy)"
                            .formatted(table, DuckDb.literal(partial.file(table))));
                }
            }
        });
        return new Dataset(workload, rows, folder);
    }

    public Path file(String table) {
        return folder.resolve(table + ".parquet");
    }

    /** Something made from these rows, unless an earlier run left it under this name. */
    public Path kept(String name, Generator generator) throws IOException, SQLException {
        return kept(folder.resolve(name), generator);
    }

    public String title() {
        return String.format(Locale.ROOT, "%s, %,d rows", workload.name(), rows);
    }

    /** It is made aside, so that a run that is stopped leaves nothing half done under the name. */
    private static Path kept(Path path, Generator generator) throws IOException, SQLException {
        if (!Files.exists(path)) {
            Path aside = Files.createDirectories(Path.of(path + ".partial"));
            MoreFiles.deleteDirectoryContents(aside, RecursiveDeleteOption.ALLOW_INSECURE);
            Path target = aside.resolve(path.getFileName());
            generator.write(target);
            Files.move(target, path);
            MoreFiles.deleteRecursively(aside, RecursiveDeleteOption.ALLOW_INSECURE);
        }
        return path;
    }
}
