package dev.tessera.ingest.source;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.column.DataType;
import dev.tessera.core.model.Table;
import dev.tessera.core.model.TimeRange;
import dev.tessera.ingest.files.AnyFiles;
import dev.tessera.ingest.files.CommitLogs;
import dev.tessera.ingest.files.ConfinedFiles;
import dev.tessera.ingest.files.FileFinder;
import dev.tessera.ingest.files.FileStore;
import dev.tessera.ingest.format.ColumnNames;
import dev.tessera.ingest.format.FileFormat;
import dev.tessera.ingest.format.FileSlice;
import dev.tessera.ingest.hive.HiveTable;
import dev.tessera.ingest.row.Projection;
import dev.tessera.ingest.row.Reject;
import dev.tessera.ingest.row.SourceColumn;
import dev.tessera.ingest.view.ViewFormat;
import dev.tessera.store.hadoop.HadoopSettings;
import dev.tessera.store.hadoop.LazyHadoop;
import java.io.EOFException;
import java.io.IOException;
import java.math.RoundingMode;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Lists, cuts and opens the batch sources of tables. Safe for many threads. */
public final class BatchSources {
    private final FileStore store;
    private final LazyHadoop hadoop;
    private final UnaryOperator<Table.BatchSource> confine;

    /** With no Hadoop settings and no login. A server's sources come from {@link ProjectSources}. */
    public BatchSources() {
        this(new LazyHadoop(HadoopSettings.NONE, null), UnaryOperator.identity());
    }

    /** To open splits where another split is being read. */
    public BatchSources(FileStore store) {
        this(store, new LazyHadoop(HadoopSettings.NONE, null), UnaryOperator.identity());
    }

    BatchSources(LazyHadoop hadoop, UnaryOperator<Table.BatchSource> confine) {
        this(new AnyFiles(hadoop), hadoop, confine);
    }

    private BatchSources(FileStore store, LazyHadoop hadoop, UnaryOperator<Table.BatchSource> confine) {
        this.confine = confine;
        this.store = store;
        this.hadoop = hadoop;
    }

    /** The files that may hold rows of the wanted time, in order of their paths. None of them is opened. */
    public List<SourceFile> files(Table table, TimeRange wanted) {
        if (table.batch() == null) {
            throw new TesseraException(ErrorCode.INVALID_CUBE, "Table " + table.name() + " has no `batch` source");
        }
        return files(table.batch(), wanted);
    }

    /** Whether there is a file at a path, which is absolute or starts from the folder of a source file. */
    public boolean existsBeside(SourceFile file, String path) {
        boolean absolute = path.startsWith("/") || path.contains("://");
        String resolved = absolute ? path : file.path().substring(0, file.path().lastIndexOf('/') + 1) + path;
        try {
            return storeOf(file.within()).find(resolved).isPresent();
        } catch (IOException | RuntimeException e) {
            throw unreadable(resolved, e);
        }
    }

    /** The same files, with those cut that can be and are larger than {@code splitBytes}. */
    public List<Split> plan(Table table, TimeRange wanted, long splitBytes) {
        return plan(table, files(table, wanted), splitBytes);
    }

    /** Likewise for files that have been listed. */
    public List<Split> plan(Table table, List<SourceFile> files, long splitBytes) {
        List<Split> splits = new ArrayList<>();
        Projection all = Projection.ofTable(table, ZoneOffset.UTC);
        for (SourceFile file : files) {
            splits.addAll(
                    cut(file, file.length(), LongMath.divide(file.length(), splitBytes, RoundingMode.CEILING), all));
        }
        return splits;
    }

    /**
     * Reads a split. Rows outside the wanted time may be left out, but not those that stray from a wanted
     * partition, which the builds of their periods must hear of. Rows that cannot be read go to {@code rejects}, unless
     * their time is known and not wanted.
     */
    public SplitReader open(Split split, Projection projection, TimeRange wanted, Consumer<Reject> rejects) {
        return new SplitReader(
                split.file(), slice(split.file(), split.start(), split.end()), projection, wanted, rejects);
    }

    /** The columns of a Hive table, or of Parquet or ORC files and their folders; those of other types are left out. */
    public List<Table.TableColumn> inferColumns(Table.BatchSource source) {
        Map<String, DataType> types;
        if (source.hive() == null) {
            types = columnsOfFiles(source);
        } else {
            try (HiveTable table = HiveTable.open(source.hive(), hadoop)) {
                types = table.columns();
            }
        }
        List<Table.TableColumn> columns = new ArrayList<>();
        ColumnNames names = new ColumnNames(List.of());
        types.forEach((name, type) -> {
            // Hive rounds to its table's type. Files have no common one, and an older file may have more places.
            Table.Mapping mapping =
                    new Table.Mapping(List.of(name), null, columns.size() + 1, List.of(), source.hive() != null);
            columns.add(new Table.TableColumn(names.unique(name), type, mapping, mapping));
        });
        return columns;
    }

    /** Wraps what a file system or a format's library throws. */
    static TesseraException unreadable(String path, Exception cause) {
        if (cause instanceof TesseraException known) {
            return known;
        }
        String problem = cause.getMessage();
        if (cause instanceof AccessDeniedException) {
            problem = "permission denied";
        } else if (cause instanceof NoSuchFileException) {
            problem = "it is gone";
        } else if (cause instanceof EOFException || cause instanceof IndexOutOfBoundsException || problem == null) {
            problem = "it is damaged or cut short";
        }
        return new TesseraException(ErrorCode.INVALID_DATA, "Cannot read " + path + ": " + problem, cause);
    }

    List<SourceFile> files(Table.BatchSource source, TimeRange wanted) {
        // The tables behind a view are listed by the same instance, and so confined as the view is.
        BatchSources lister = source.within() == null
                ? this
                : new BatchSources(storeOf(confine.apply(source).within()), hadoop, confine);
        List<SourceFile> files = lister.list(source, wanted);
        return lister.store instanceof ConfinedFiles confined
                ? files.stream()
                        .map(file -> file.confinedTo(confined.folders()))
                        .toList()
                : files;
    }

    private List<SourceFile> list(Table.BatchSource source, TimeRange wanted) {
        Partitions partitions = new Partitions(source.partition(), wanted);
        List<SourceFile> files;
        if (source.hive() == null) {
            files = plainFiles(requireNonNull(source.files()), source.zone(), partitions);
        } else {
            try (HiveTable table = HiveTable.open(source.hive(), hadoop)) {
                files = table.viewText()
                        .map(text -> ViewFormat.files(source, text, table.columnNames(), wanted, this))
                        .orElseGet(() -> hiveFiles(table.partitions(partitions::wants, source.zone()), partitions));
            }
        }
        partitions.requireFormatFits();
        return files;
    }

    private List<SourceFile> plainFiles(Table.FileSource source, @Nullable ZoneId zone, Partitions partitions) {
        FileFinder finder = new FileFinder(store, new CommitLogs(store), partitions::wants);
        try {
            if (!finder.addPath(source.location()) && !finder.addGlob(source.location())) {
                throw new TesseraException(ErrorCode.NOT_FOUND, "No file matches " + source.location());
            }
        } catch (IOException | RuntimeException e) {
            throw unreadable(source.location(), e);
        }
        List<SourceFile> files = new ArrayList<>();
        for (FileStore.Entry file : finder.files()) {
            FileFormat format = FileFormats.of(source, file, zone);
            String folder = file.path().substring(0, file.path().lastIndexOf('/'));
            files.add(partitions.describe(file, format, Partitions.valuesOf(folder)));
        }
        return files;
    }

    private List<SourceFile> hiveFiles(List<HiveTable.Partition> wanted, Partitions partitions) {
        List<SourceFile> files = new ArrayList<>();
        CommitLogs logs = new CommitLogs(store);
        for (HiveTable.Partition partition : wanted) {
            FileFinder finder = new FileFinder(store, logs, folder -> true);
            try {
                // To Hive, a partition with no directory is empty.
                finder.addPath(partition.location());
            } catch (IOException | RuntimeException e) {
                throw unreadable(partition.location(), e);
            }
            Map<String, @Nullable String> values = Partitions.valuesOf(partition.name());
            finder.files().forEach(file -> files.add(partitions.describe(file, partition.format(), values)));
        }
        return files;
    }

    /** Up to so many splits, cut evenly within the first {@code reach} bytes. The last runs to the file's end. */
    List<Split> cut(SourceFile file, long reach, long pieces, Projection projection) {
        List<Split> splits = new ArrayList<>();
        long start = 0;
        for (long cut : cuts(file, reach, pieces, projection)) {
            if (cut > start && cut < file.length()) {
                splits.add(new Split(file, start, cut));
                start = cut;
            }
        }
        splits.add(new Split(file, start, file.length()));
        return splits;
    }

    private long[] cuts(SourceFile file, long reach, long pieces, Projection projection) {
        long[] even =
                LongStream.range(1, pieces).map(piece -> reach / pieces * piece).toArray();
        if (even.length == 0) {
            return even;
        }
        try {
            FileSlice whole = slice(file, 0, file.length());
            Set<SourceColumn> fromFolders =
                    PartitionedRows.keysOf(file, whole, projection).keySet();
            return file.format().cuts(whole, even, projection.without(fromFolders));
        } catch (IOException | RuntimeException e) {
            throw unreadable(file.path(), e);
        }
    }

    private Map<String, DataType> columnsOfFiles(Table.BatchSource source) {
        List<SourceFile> files = files(source, TimeRange.ALL);
        if (files.isEmpty()) {
            throw new TesseraException(
                    ErrorCode.INVALID_CUBE,
                    requireNonNull(source.files()).location()
                            + " holds no data to take the columns from; list `columns`");
        }
        return InferredTypes.of(files, this);
    }

    FileSlice slice(SourceFile file, long start, long end) {
        return new FileSlice(storeOf(file.within()), file.path(), file.length(), start, end);
    }

    private FileStore storeOf(@Nullable List<String> within) {
        return within == null ? store : new ConfinedFiles(store, within);
    }
}
