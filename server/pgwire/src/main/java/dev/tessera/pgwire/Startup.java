package dev.tessera.pgwire;

import dev.tessera.pgwire.wire.Message;
import dev.tessera.pgwire.wire.SqlState;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The message with which a client asks for a session.
 *
 * @param settings those given by name, and those of {@code PGOPTIONS}
 * @param extensions the additions to the protocol that it asks for
 */
record Startup(String user, @Nullable String database, Map<String, String> settings, List<String> extensions) {
    private static final Pattern OPTION = Pattern.compile("\\G\\s*+(?:-c\\s*+|--)([^\\s=]++)=((?:\\\\.|\\S)*+)\\s*+");

    static Startup read(Message message) {
        Map<String, String> given = new LinkedHashMap<>();
        for (String name = message.string(); !name.isEmpty(); name = message.string()) {
            given.put(name, message.string());
        }
        String user = given.remove("user");
        String database = given.remove("database");
        if (user == null || user.isEmpty()) {
            throw SqlState.INVALID_AUTHORIZATION_SPECIFICATION.error("The client named no user");
        }
        List<String> extensions =
                given.keySet().stream().filter(name -> name.startsWith("_pq_.")).toList();
        extensions.forEach(given::remove);
        Map<String, String> settings =
                options(Objects.toString(given.remove("options"), "").strip());
        settings.putAll(given);
        return new Startup(user, database == null || database.isEmpty() ? null : database, settings, extensions);
    }

    private static Map<String, String> options(String text) {
        Map<String, String> settings = new LinkedHashMap<>();
        int end = 0;
        for (Matcher option = OPTION.matcher(text); option.find(); end = option.end()) {
            settings.put(option.group(1).replace('-', '_'), option.group(2).replaceAll("\\\\(.)", "$1"));
        }
        if (end < text.length()) {
            throw SqlState.SYNTAX_ERROR.error("Options are written as -c name=value, unlike " + text.substring(end));
        }
        return settings;
    }
}
