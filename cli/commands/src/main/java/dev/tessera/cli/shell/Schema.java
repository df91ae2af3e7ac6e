package dev.tessera.cli.shell;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import dev.tessera.cli.output.Listing;
import dev.tessera.cli.output.TerminalText;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.aggregate.AggregateDefinitions;
import dev.tessera.core.model.Identifiers;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jline.reader.Candidate;

/** The names that the shell lists and completes. */
final class Schema {
    private static final List<String> KEYWORDS =
            List.of(("SELECT DISTINCT FROM WHERE GROUP BY HAVING ORDER LIMIT OFFSET JOIN LEFT"
                            + " ON USING AS AND OR NOT NULL IS IN LIKE BETWEEN CASE WHEN THEN ELSE END ASC DESC UNION WITH OVER PARTITION"
                            + " FILTER EXPLAIN INTERVAL DATE TIMESTAMP CAST ROUND COALESCE DATE_TRUNC EXTRACT")
                    .split(" "));

    private final Supplier<JsonNode> source;
    private JsonNode tables;

    /** Asks at once, so that a shell does not open on a server that is not there. */
    Schema(Supplier<JsonNode> source) {
        this.source = source;
        this.tables = source.get();
    }

    /** Keywords come in the letter case that the word was begun in. Names are as of the start, or the last listing. */
    List<Candidate> candidates(String word) {
        boolean lower = word.equals(word.toLowerCase(Locale.ROOT));
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (JsonNode table : tables) {
            Splitter.on('.').split(table.path("name").asText()).forEach(part -> names.add(Identifiers.quoted(part)));
            table.path("columns")
                    .forEach(column ->
                            names.add(Identifiers.quoted(column.path("name").asText())));
        }
        Stream<String> aggregates = AggregateDefinitions.ALL.stream()
                .flatMap(aggregate -> aggregate.sqlNames().stream().limit(1));
        Stream.concat(KEYWORDS.stream(), aggregates)
                .forEach(keyword -> names.add(lower ? keyword.toLowerCase(Locale.ROOT) : keyword));
        return names.stream()
                .filter(name -> TerminalText.line(name).equals(name))
                .map(Candidate::new)
                .toList();
    }

    void printTables(PrintWriter out) {
        tables = source.get();
        Listing.print(tables, out, "name", "cube", "view");
    }

    void printTable(String name, PrintWriter out) {
        tables = source.get();
        String wanted = name.replace("\"", "");
        JsonNode table = tables.valueStream()
                .filter(other -> ("." + other.path("name").asText().toLowerCase(Locale.ROOT)).endsWith("." + wanted))
                .findFirst()
                .orElseThrow(() ->
                        new TesseraException(ErrorCode.NOT_FOUND, "there is no table " + wanted + "; \\d lists them"));
        Listing.print(table.path("columns"), out, "name", "type", "dimension");
        String measures = Listing.joined(table.path("measures"));
        if (!measures.isEmpty()) {
            out.println(TerminalText.line("Measures: " + measures));
        }
    }
}
