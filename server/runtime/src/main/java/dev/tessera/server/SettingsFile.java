package dev.tessera.server;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Throwables;
import com.google.common.io.CharStreams;
import com.google.common.primitives.Primitives;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.sql.yaml.Entry;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * Reads a YAML file into a record whose components are its keys, in snake case. A mistake is reported as in a cube
 * file, and so is a {@link TesseraException} from the constructor of any record within.
 */
final class SettingsFile {
    private SettingsFile() {}

    static <T> T read(Path file, Class<T> type) throws IOException {
        Entry root = Entry.parseUnlessEmpty(text(file), file.toString())
                .filter(entry -> !entry.isNull())
                .orElseGet(() -> Entry.parse("{}", file.toString()));
        JsonMapper mapper = JsonMapper.builder()
                .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                .enable(DeserializationFeature.ACCEPT_SINGLE_VALUE_AS_ARRAY)
                .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
                .build();
        try {
            requireKnownKeys(root, mapper.constructType(type), mapper);
            return mapper.treeToValue(mapper.valueToTree(root.plain(0)), type);
        } catch (JsonMappingException e) {
            throw explain(root, e);
        }
    }

    /** Before any record is made, since its constructor would miss a mistyped key and not see the cause. */
    private static void requireKnownKeys(Entry entry, JavaType type, JsonMapper mapper) {
        if (type.isRecordType()) {
            List<BeanPropertyDefinition> keys =
                    mapper.getDeserializationConfig().introspect(type).findProperties();
            entry.allowing(keys.stream().map(BeanPropertyDefinition::getName).toArray(String[]::new));
            keys.forEach(key -> entry.find(key.getName())
                    .ifPresent(value -> requireKnownKeys(value, key.getPrimaryType(), mapper)));
        } else if (type.isContainerType()) {
            Collection<Entry> values = type.isMapLikeType() ? entry.members().values() : entry.items();
            values.stream()
                    .filter(value -> !value.isNull())
                    .forEach(value -> requireKnownKeys(value, type.getContentType(), mapper));
        }
    }

    private static String text(Path file) throws IOException {
        if (Files.isDirectory(file)) {
            throw new TesseraException(ErrorCode.INVALID_REQUEST, file + " is a folder, not a file of settings");
        }
        try (Reader text = new UnicodeReader(Files.newInputStream(file))) {
            return CharStreams.toString(text);
        } catch (CharacterCodingException e) {
            throw new TesseraException(ErrorCode.INVALID_REQUEST, file + " is not UTF-8 text; save it as UTF-8", e);
        }
    }

    /** Jackson's own messages name classes, and quote values that may be secrets. */
    private static TesseraException explain(Entry root, JsonMappingException mistake) {
        Entry entry = root;
        for (JsonMappingException.Reference step : mistake.getPath()) {
            entry = step.getFieldName() == null
                    ? entry.items().get(Math.max(0, step.getIndex()))
                    : entry.members().getOrDefault(step.getFieldName(), entry);
        }

        if (mistake instanceof MismatchedInputException mismatch && mismatch.getTargetType() != null) {
            Class<?> wanted = Primitives.wrap(mismatch.getTargetType());
            return wanted.isEnum()
                    ? entry.noneOf(List.of(wanted.getEnumConstants()))
                    : entry.error(describe(wanted) + " expected here");
        }
        return entry.error(String.valueOf(Throwables.getRootCause(mistake).getMessage()));
    }

    private static String describe(Class<?> type) {
        if (type == Long.class || type == Integer.class) {
            return "A whole number is";
        } else if (Number.class.isAssignableFrom(type)) {
            return "A number is";
        } else if (type == Boolean.class) {
            return "Either true or false is";
        } else if (Collection.class.isAssignableFrom(type)) {
            return "A list is";
        }
        return type == String.class ? "A single value is" : "Keys with values, as in {key: value}, are";
    }
}
