package dev.tessera.ingest.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.tessera.core.column.ColumnBatch;
import dev.tessera.ingest.convert.BadValue;
import dev.tessera.ingest.convert.TextColumns;
import dev.tessera.ingest.convert.Utf8Text;
import dev.tessera.ingest.format.EventDecoder;
import dev.tessera.ingest.row.Limits;
import dev.tessera.ingest.row.Projection;
import dev.tessera.ingest.row.RejectReason;
import dev.tessera.ingest.row.SourceColumn;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decodes JSON objects straight into columns, skipping the fields that no column wants. Not thread-safe. */
public final class JsonDecoder implements EventDecoder {
    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

    /** A parser keeps every field name that it meets, so each is retired after this much input. */
    private static final long BYTES_PER_PARSER = 16 << 20;

    private final JsonFactory factory = newFactory();
    private final RecordFeed feed = new RecordFeed();
    private final JsonField root;
    private final TextColumns columns;
    private final List<SourceColumn> wanted;
    private final BestMatches matches;
    private final PlainRecords shortcut;
    private @Nullable JsonParser parser;
    private long parsedBytes;
    private boolean anyObject;
    private byte[] copy = {};

    public JsonDecoder(Projection projection) {
        this(projection, JsonKeys.USUAL);
    }

    JsonDecoder(Projection projection, JsonKeys keys) {
        this.root = JsonField.rootOf(projection, keys);
        this.columns = new TextColumns(projection);
        this.wanted = projection.columns();
        this.matches = new BestMatches(wanted, columns);
        this.shortcut = new PlainRecords(root, columns, matches);
    }

    /** Adds a record as the next row and returns null, or adds nothing and returns the reason. */
    public @Nullable RejectReason add(byte @Nullable [] record) {
        return record == null ? add(copy, 0, 0) : add(record, 0, record.length);
    }

    @Override
    public @Nullable RejectReason add(@Nullable ByteBuffer record) {
        if (record == null) {
            return add(copy, 0, 0);
        } else if (record.hasArray()) {
            return add(record.array(), record.arrayOffset() + record.position(), record.remaining());
        }
        if (copy.length < record.remaining()) {
            copy = new byte[record.remaining()];
        }
        record.get(record.position(), copy, 0, record.remaining());
        return add(copy, 0, record.remaining());
    }

    public @Nullable RejectReason add(byte[] bytes, int offset, int length) {
        RejectReason reason = addEvenIfBad(bytes, offset, offset + length);
        if (reason != null) {
            columns.dropLastRow();
        }
        return reason;
    }

    public int size() {
        return columns.size();
    }

    @Override
    public ColumnBatch take() {
        return columns.take();
    }

    @Override
    public Map<String, Boolean> fieldsSeen() {
        Map<String, Boolean> seen = new HashMap<>();
        for (int column = 0; anyObject && column < wanted.size(); column++) {
            seen.put(wanted.get(column).field(), matches.seen(column));
        }
        return seen;
    }

    /** Adds a row whatever the record holds, with NULL for what cannot be read. */
    @Nullable
    RejectReason addEvenIfBad(byte[] bytes, int from, int to) {
        matches.startRecord();
        RejectReason reason = addRow(bytes, from, to);
        if (reason != null && matches.displaced()) {
            // The fault may be in a field that is not the column's after all: "T" in {"T": "x", "t": 1}.
            columns.dropLastRow();
            return addRow(bytes, from, to);
        }
        return reason;
    }

    private @Nullable RejectReason addRow(byte[] bytes, int from, int to) {
        String malformed = parse(bytes, from, to);
        anyObject |= malformed == null;
        String reason = malformed == null ? matches.ambiguity() : malformed;
        if (reason != null) {
            columns.abandon(reason);
        }
        return columns.endRow();
    }

    static JsonFactory newFactory() {
        return JsonFactory.builder()
                .disable(JsonFactory.Feature.CHARSET_DETECTION)
                .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
                .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(Limits.NESTING)
                        .build())
                .build();
    }

    static int skipBlanks(byte[] bytes, int from, int to) {
        int at = from;
        while (at < to && (bytes[at] == ' ' || bytes[at] == '\n' || bytes[at] == '\r' || bytes[at] == '\t')) {
            at++;
        }
        return at;
    }

    /** The parser's message without its remarks on locations and settings, which mean nothing to users. */
    static String describe(JsonProcessingException error, boolean inputEnded) {
        // For an end between members, as in {"a": 1, Jackson throws no JsonEOFException.
        if (inputEnded || error instanceof JsonEOFException) {
            return "the JSON is cut short";
        }
        String message =
                error.getOriginalMessage().replaceAll("(?s)(, from `[^`]*`| \\([^(]*\\[Source.*|: enable `.*)", "");
        return (error instanceof StreamConstraintsException ? "the JSON is past a limit: " : "not valid JSON: ")
                + message;
    }

    private @Nullable String parse(byte[] bytes, int from, int to) {
        boolean marked = to - from >= BYTE_ORDER_MARK.length
                && bytes[from] < 0
                && Arrays.equals(
                        bytes, from, from + BYTE_ORDER_MARK.length, BYTE_ORDER_MARK, 0, BYTE_ORDER_MARK.length);
        int start = skipBlanks(bytes, marked ? from + BYTE_ORDER_MARK.length : from, to);
        if (to - from > Limits.RECORD_BYTES) {
            return Limits.RECORD_TOO_LARGE;
        } else if (start == to) {
            return "the record is empty";
        } else if (!Utf8Text.isValid(bytes, start, to)) {
            return "the record is not in the UTF-8 encoding";
        } else if (bytes[start] != '{') {
            return "the record is not a JSON object";
        } else if (shortcut.read(bytes, start, to)) {
            return null;
        }
        columns.restartRow();
        return parseInFull(bytes, start, to);
    }

    private @Nullable String parseInFull(byte[] bytes, int start, int to) {
        feed.start(bytes, start, to);
        try {
            if (parser == null || parsedBytes > BYTES_PER_PARSER) {
                parser = factory.createParser(feed);
                parsedBytes = 0;
            }
            parsedBytes += to - start;
            parser.nextToken();
            readObject(parser, root);
            return feed.restIsBlank(parser) ? null : "not valid JSON: more follows the object";
        } catch (JsonProcessingException e) {
            parser = null;
            return describe(e, feed.askedPastEnd());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void readObject(JsonParser json, JsonField object) throws IOException {
        for (int place = 0; ; place++) {
            JsonField.Name name = object.expected(place);
            if (name == null) {
                json.nextToken();
            }
            if (name == null || !json.nextFieldName(name.text())) {
                if (json.currentToken() != JsonToken.FIELD_NAME) {
                    return;
                }
                name = object.found(place, json.currentName());
            }
            readField(json, json.nextToken(), name.field());
        }
    }

    private void readField(JsonParser json, JsonToken token, @Nullable JsonField field) throws IOException {
        if (field == null) {
            json.skipChildren();
            return;
        }
        matches.enter(field);
        for (JsonField.Match match : field.values()) {
            int column = match.column();
            if (!matches.takes(field, match)) {
                continue;
            }
            if (token == JsonToken.VALUE_NULL) {
                columns.setNull(column);
            } else if (token == JsonToken.START_OBJECT) {
                columns.fail(column, new BadValue("name a field inside it with `path`"), "{...}");
            } else if (token == JsonToken.START_ARRAY) {
                columns.fail(
                        column, new BadValue("it is an array; name an element with `path`, as in items[0]"), "[...]");
            } else if (token.isNumeric()) {
                columns.setNumber(column, json.getTextCharacters(), json.getTextOffset(), json.getTextLength());
            } else {
                columns.set(column, json.getTextCharacters(), json.getTextOffset(), json.getTextLength());
            }
        }
        if (token == JsonToken.START_OBJECT && field.inside().length > 0) {
            readObject(json, field);
        } else if (token == JsonToken.START_ARRAY && field.hasElements()) {
            for (int index = 0; json.nextToken() != JsonToken.END_ARRAY; index++) {
                readField(json, json.currentToken(), field.element(index));
            }
        } else {
            json.skipChildren();
        }
    }
}
