package dev.tessera.ingest.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.io.Files;
import dev.tessera.ingest.format.FileSlice;
import dev.tessera.ingest.row.SourceColumn;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hadoop.io.compress.Decompressor;
import org.apache.hadoop.io.compress.DecompressorStream;
import org.apache.hadoop.io.compress.zlib.BuiltInGzipDecompressor;
import org.apache.hadoop.io.compress.zlib.BuiltInZlibInflater;

/** Undoes gzip and zlib, and refuses other compressed or binary files, whose bytes could pass for lines of text. */
final class Compression {
    private static final int BUFFER = 1 << 16;
    private static final int START_BYTES = 512;
    private static final String GZIP = "\037\213";

    private static final Set<String> OTHER_EXTENSIONS = Set.of(
            "7z",
            "br",
            "bz2",
            "bzip2",
            "lz4",
            "lzma",
            "lzo",
            "lzo_deflate",
            "snappy",
            "sz",
            "xz",
            "zip",
            "zst",
            "zstd");

    /** How each kind of file starts. Writers do not always give it an extension. */
    private static final Map<String, Pattern> OTHER_STARTS = Map.ofEntries(
            start("compressed with bzip2", "BZh[1-9]1AY&SY"),
            start("compressed with Zstandard", "\\x28\\xB5\\x2F\\xFD"),
            start("compressed with xz", "\\xFD7zXZ"),
            start("compressed with LZ4", "\\x04\\x22\\x4D\\x18"),
            start("compressed with LZO", "\\x89LZO"),
            start("compressed with Snappy", "\\xFF\\x06\\x00\\x00sNaPpY|\\x82SNAPPY"),
            start("compressed with `compress`", "\\x1F\\x9D"),
            start("compressed twice", GZIP),
            start("an archive", "PK\\x03\\x04|7z\\xBC\\xAF|.{257}ustar[\\x00 ]"),
            start("a Parquet file", "PAR1\\x15"),
            start("an ORC file", "ORC.{0,64}\\x00"),
            start("an Avro file", "Obj\\x01.*avro\\.(schema|codec)"),
            start("a Hadoop SequenceFile", "SEQ\\x06"));

    private Compression() {}

    /** Takes the bytes from a file's start. */
    static InputStream undo(FileSlice file, InputStream stored) throws IOException {
        String extension = extension(file);
        if (OTHER_EXTENSIONS.contains(extension)) {
            throw file.invalid("text compressed as ." + extension + " cannot be read; use gzip");
        }
        InputStream plain = new BufferedInputStream(stored);
        String start = peek(plain);
        if (isCompressed(file, start)) {
            boolean gzip = start.startsWith(GZIP) || extension.equals("gz");
            plain = new BufferedInputStream(
                    decompress(plain, gzip ? new BuiltInGzipDecompressor() : new BuiltInZlibInflater()));
            start = peek(plain);
        }
        for (Map.Entry<String, Pattern> other : OTHER_STARTS.entrySet()) {
            if (other.getValue().matcher(start).lookingAt()) {
                throw file.invalid("it is " + other.getKey() + ", and only plain or gzipped text can be read as text");
            }
        }
        return plain;
    }

    static boolean isCompressed(FileSlice file) throws IOException {
        try (InputStream in = new BufferedInputStream(file.open(0), START_BYTES)) {
            return isCompressed(file, peek(in));
        }
    }

    /** Of zlib's headers only the usual one is trusted without the extension: others, like {@code x^}, are also text. */
    private static boolean isCompressed(FileSlice file, String start) {
        return extension(file).matches("gz|deflate|zlib") || start.startsWith(GZIP) || start.startsWith("x\234");
    }

    /**
     * Writers that append, such as Flume, put several streams in one file. The JDK's classes stop after the first zlib
     * stream, and at a gzip header that is cut short, without a word.
     */
    private static InputStream decompress(InputStream stored, Decompressor codec) throws IOException {
        return new DecompressorStream(stored, codec, BUFFER) {
            @Override
            public void close() throws IOException {
                codec.end();
                super.close();
            }
        };
    }

    private static String peek(InputStream in) throws IOException {
        in.mark(START_BYTES);
        String start = new String(in.readNBytes(START_BYTES), ISO_8859_1);
        in.reset();
        return start;
    }

    private static String extension(FileSlice file) {
        return SourceColumn.fold(Files.getFileExtension(file.path()));
    }

    private static Map.Entry<String, Pattern> start(String kind, String bytes) {
        return Map.entry(kind, Pattern.compile(bytes, Pattern.DOTALL));
    }
}
