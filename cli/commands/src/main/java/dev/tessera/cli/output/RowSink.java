package dev.tessera.cli.output;

import java.io.IOException;
import java.util.List;

/** Takes a result value by value, so that its size does not matter. */
public interface RowSink {
    void start(List<String> columns) throws IOException;

    /** The row's next value, written as JSON would be, without quotes. The characters are good only during the call. */
    void value(Cell.Kind kind, char[] text, int offset, int length) throws IOException;

    void endRow() throws IOException;

    void finish() throws IOException;

    /** Prints the rows that wait in a buffer, whether or not the result is whole. */
    void flush() throws IOException;
}
