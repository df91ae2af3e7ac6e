package dev.tessera.cli.kylin;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.collect.Streams;
import com.google.common.io.MoreFiles;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** A backup of Kylin's metadata store: a folder for each kind of thing, with a JSON file named after each. */
final class KylinMetadata {
    private static final long MAX_FILE_BYTES = 64 << 20;
    private static final List<String> KINDS =
            List.of("project", "cube", "cube_desc", "model_desc", "table", "table_exd", "kafka", "streaming_v2");

    private final ObjectMapper json = new ObjectMapper(JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxDocumentLength(MAX_FILE_BYTES)
                    .build())
            .build());
    private final Map<String, Map<String, Path>> files = new HashMap<>();
    private final Map<String, String> projectOfCube = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    KylinMetadata(Path folder) throws IOException {
        for (String kind : KINDS) {
            files.put(kind, list(folder.resolve(kind)));
        }
        if (ofKind("cube_desc").isEmpty()) {
            throw invalid("There are no cubes in " + folder.resolve("cube_desc")
                    + ". Give the folder that Kylin's 'metastore.sh backup' wrote.");
        }
        ofKind("project")
                .forEach((project, file) -> items(read(file).path("realizations"))
                        .filter(realization -> text(realization, "type").equals("CUBE"))
                        .forEach(cube -> projectOfCube.put(text(cube, "realization"), project)));
    }

    /** A cube usually has the name of its descriptor, but need not; a descriptor without a cube counts as one. */
    Set<String> cubeNames() {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        names.addAll(ofKind("cube_desc").keySet());
        ofKind("cube").keySet().forEach(cube -> names.remove(descriptorName(cube)));
        names.addAll(ofKind("cube").keySet());
        return names;
    }

    JsonNode descriptor(String cube) {
        return require("cube_desc", descriptorName(cube), "");
    }

    /** Empty if no project lists the cube. */
    String project(String cube) {
        return projectOfCube.getOrDefault(cube, "");
    }

    /** A project's own version of a thing, or else the one that all share, or else a missing node. */
    JsonNode find(String kind, String name, String project) {
        Path file =
                ofKind(kind).getOrDefault(name + "--" + project, ofKind(kind).get(name));
        if (file == null && project.isEmpty()) {
            List<Path> ofAnyProject = ofKind(kind).entrySet().stream()
                    .filter(entry -> lower(entry.getKey()).startsWith(lower(name) + "--"))
                    .map(Map.Entry::getValue)
                    .toList();
            file = ofAnyProject.size() == 1 ? ofAnyProject.get(0) : null;
        }
        return file == null ? MissingNode.getInstance() : read(file);
    }

    JsonNode require(String kind, String name, String project) {
        JsonNode found = find(kind, name, project);
        if (found.isMissingNode()) {
            throw invalid(kind + "/" + name + ".json is missing");
        }
        return found;
    }

    /** Empty for a member that is missing or null. */
    static String text(JsonNode node, String member) {
        return node.path(member).asText("").strip();
    }

    static Stream<JsonNode> items(JsonNode array) {
        return Streams.stream(array);
    }

    /** Kylin keeps names in capitals, and matches them in any case. */
    static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    static TesseraException invalid(String message) {
        return new TesseraException(ErrorCode.INVALID_DATA, message);
    }

    private String descriptorName(String cube) {
        String name = text(find("cube", cube, ""), "descriptor");
        return name.isEmpty() ? cube : name;
    }

    private Map<String, Path> ofKind(String kind) {
        return requireNonNull(files.get(kind));
    }

    private static Map<String, Path> list(Path folder) throws IOException {
        Map<String, Path> named = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        if (Files.isDirectory(folder)) {
            try (DirectoryStream<Path> all = Files.newDirectoryStream(folder, "[!.]*.json")) {
                all.forEach(file -> named.put(MoreFiles.getNameWithoutExtension(file), file));
            }
        }
        return named;
    }

    private JsonNode read(Path file) {
        try {
            JsonNode content = json.readTree(file.toFile());
            if (!content.isObject()) {
                throw invalid(file + " holds no JSON object");
            }
            return content;
        } catch (JsonProcessingException e) {
            throw new TesseraException(
                    ErrorCode.INVALID_DATA, file + " is not valid JSON: " + e.getOriginalMessage(), e);
        } catch (IOException e) {
            throw new TesseraException(ErrorCode.INVALID_DATA, "Cannot read " + e.getMessage(), e);
        }
    }
}
