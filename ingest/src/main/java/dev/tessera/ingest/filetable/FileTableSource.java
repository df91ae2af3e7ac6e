package dev.tessera.ingest.filetable;

import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.column.DataType;
import dev.tessera.core.model.Dataset;
import dev.tessera.core.model.Table;
import dev.tessera.core.model.TimeRange;
import dev.tessera.ingest.files.CommitLogs;
import dev.tessera.ingest.files.FileFinder;
import dev.tessera.ingest.files.FileStore;
import dev.tessera.ingest.format.FileFormat;
import dev.tessera.ingest.split.SourceFile;
import dev.tessera.ingest.split.Splits;
import dev.tessera.ingest.table.Partitions;
import dev.tessera.ingest.table.TableSource;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A file, or the files in a folder or under a glob, partitioned by their {@code key=value} folders. */
public record FileTableSource(Dataset.Files dataset, Table.BatchSource source, FileStore store) implements TableSource {
    @Override
    public List<SourceFile> files(TimeRange wanted) {
        Partitions partitions = new Partitions(source.partition(), wanted);
        FileFinder finder = new FileFinder(store, new CommitLogs(store), partitions::wants);
        try {
            if (!finder.addPath(dataset.location()) && !finder.addGlob(dataset.location())) {
                throw new TesseraException(ErrorCode.NOT_FOUND, "No file matches " + dataset.location());
            }
        } catch (IOException | RuntimeException e) {
            throw FileStore.unreadable(dataset.location(), e);
        }
        List<SourceFile> files = new ArrayList<>();
        for (FileStore.Entry file : finder.files()) {
            FileFormat format = FileFormats.of(dataset, file, source.zone());
            String folder = file.path().substring(0, file.path().lastIndexOf('/'));
            files.add(partitions.describe(file, format, Partitions.valuesOf(folder)));
        }
        partitions.requireFormatFits();
        return files;
    }

    @Override
    public Map<String, DataType> columnTypes() {
        List<SourceFile> files = files(TimeRange.ALL);
        if (files.isEmpty()) {
            throw new TesseraException(
                    ErrorCode.INVALID_CUBE,
                    dataset.location() + " holds no data to take the columns from; list `columns`");
        }
        return InferredTypes.of(files, new Splits(store));
    }
}
