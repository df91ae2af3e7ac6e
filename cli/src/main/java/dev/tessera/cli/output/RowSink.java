package dev.tessera.cli.output;

import java.io.IOException;
import java.util.List;

/** Takes a result row by row, so that its size does not matter. */
public interface RowSink {
    void start(List<String> columns) throws IOException;

    void add(List<Cell> row) throws IOException;

    void finish() throws IOException;

    /** Prints the rows that wait in a buffer, whether or not the result is whole. */
    void flush() throws IOException;
}
