package dev.tessera.ingest.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tessera.ingest.format.ColumnOrder;
import dev.tessera.ingest.format.FileSchema;
import dev.tessera.ingest.format.FileSlice;
import dev.tessera.ingest.format.SourceField;
import dev.tessera.ingest.row.Limits;
import dev.tessera.ingest.row.Projection;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;

/** What the end of a Parquet file says of it. */
record Footer(FileMetaData metadata, List<Leaf> leaves) {
    private static final int TAIL_BYTES = 8;
    private static final int CHUNK_MEMORY_BYTES = 700;

    static Footer read(FileSlice file, ColumnOrder order) throws IOException {
        return file.reuse().remember(Footer.class, Footer::memoryBytes, () -> parse(file, order));
    }

    private long memoryBytes() {
        return (metadata.getRow_groupsSize() + 1L) * leaves.size() * CHUNK_MEMORY_BYTES;
    }

    private static Footer parse(FileSlice file, ColumnOrder order) throws IOException {
        byte[] tail;
        try (InputStream in = file.open(Math.max(0, file.length() - TAIL_BYTES))) {
            tail = Arrays.copyOf(in.readNBytes(TAIL_BYTES), TAIL_BYTES);
        }
        String magic = new String(tail, Integer.BYTES, Integer.BYTES, UTF_8);
        int length = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN).getInt();
        if (magic.equals("PARE")) {
            throw file.invalid("encrypted Parquet cannot be read");
        } else if (!magic.equals("PAR1") || length < 0 || length > file.length() - TAIL_BYTES) {
            throw file.invalid("it is not a Parquet file, or it is cut short");
        }
        try (InputStream in = new BufferedInputStream(file.open(file.length() - TAIL_BYTES - length))) {
            FileMetaData metadata = Util.readFileMetaData(in);
            rename(metadata.getSchema(), order);
            Iterator<SchemaElement> elements = metadata.getSchema().iterator();
            Footer footer = new Footer(metadata, new ArrayList<>());
            footer.addChildren(file, elements, elements.next(), List.of(), 0, false, 0);
            return footer;
        }
    }

    List<SourceField> fields() {
        return leaves.stream().map(Leaf::field).toList();
    }

    /** The leaf that holds each column, if the file has it. */
    List<Optional<Leaf>> find(FileSlice file, Projection projection) {
        FileSchema schema = new FileSchema(file, fields(), projection);
        return projection.columns().stream()
                .map(schema::find)
                .map(place -> place < 0 ? Optional.<Leaf>empty() : Optional.of(leaves.get(place)))
                .toList();
    }

    /** Gives the top fields the names of their table's columns. */
    private static void rename(List<SchemaElement> schema, ColumnOrder order) {
        List<SchemaElement> top = new ArrayList<>();
        int nested = 0;
        for (SchemaElement element : schema.subList(1, schema.size())) {
            if (nested == 0) {
                top.add(element);
            }
            nested = Math.max(0, nested - 1) + element.getNum_children();
        }
        Iterator<String> names =
                order.names(top.stream().map(SchemaElement::getName).toList()).iterator();
        top.forEach(element -> element.setName(names.next()));
    }

    private void addChildren(
            FileSlice file,
            Iterator<SchemaElement> elements,
            SchemaElement parent,
            List<String> parentPath,
            int parentLevel,
            boolean inList,
            int depth) {
        if (depth > Limits.NESTING) {
            throw file.invalid("its columns are nested more than " + Limits.NESTING + " deep");
        }
        for (int child = 0; child < parent.getNum_children(); child++) {
            SchemaElement element = elements.next();
            int level = parentLevel + (element.getRepetition_type() == FieldRepetitionType.REQUIRED ? 0 : 1);
            boolean repeated = inList || element.getRepetition_type() == FieldRepetitionType.REPEATED;
            // Writers name the levels inside a list or map as they like; users know it by its own name.
            boolean inner = inList || (repeated && isListOrMap(parent));
            List<String> path = inner ? parentPath : SourceField.inside(parentPath, element.getName());
            if (element.isSetType() && element.getNum_children() == 0) {
                leaves.add(new Leaf(leaves.size(), path, element, level, repeated));
            } else {
                addChildren(file, elements, element, path, level, repeated, depth + 1);
            }
        }
    }

    private static boolean isListOrMap(SchemaElement group) {
        return group.isSetConverted_type() || group.isSetLogicalType();
    }
}
