package dev.tessera.sql.dialect;

import com.google.common.base.Throwables;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.model.Expr;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.runtime.CalciteException;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Turns Calcite's failures into one sentence each. */
final class SqlErrors {
    private static final Pattern MISSING = Pattern.compile("(Column|Object|Table) '(.*?)' not found.*");
    private static final Pattern ENCOUNTERED =
            Pattern.compile("(?:Encountered \"|Incorrect syntax near the keyword ')(.*?) ?[\"'] at line");

    private SqlErrors() {}

    static TesseraException ofSyntax(SqlParseException failure) {
        if (Throwables.getRootCause(failure) instanceof StackOverflowError) {
            return SqlText.tooDeep();
        }
        String message =
                Objects.toString(failure.getMessage(), "").lines().findFirst().orElse("");
        Matcher encountered = ENCOUNTERED.matcher(message);
        String problem = ": " + message.replaceFirst(" at line \\d+, column \\d+\\.?", "");
        if (encountered.lookingAt()) {
            String token = encountered.group(1).replace("\\'", "'").replace("\\\"", "\"");
            problem = token.contains("<EOF>") ? ": the text ends too soon" : " near " + token;
        }
        SqlParserPos position = failure.getPos();
        String place = position == null ? "" : place(position.getLineNum(), position.getColumnNum());
        return new TesseraException(ErrorCode.INVALID_SQL, "Syntax error" + problem + place, failure);
    }

    /** Calcite wraps what is thrown during validation, and reports what it cannot convert by any exception. */
    static TesseraException ofMeaning(Throwable failure, List<SqlTable> tables) {
        String place = "";
        for (Throwable cause : Throwables.getCausalChain(failure)) {
            if (cause instanceof TesseraException own) {
                return own;
            }
            if (cause instanceof StackOverflowError) {
                return SqlText.tooDeep();
            }
            if (cause instanceof CalciteContextException context && context.getPosLine() > 0) {
                place = place(context.getPosLine(), context.getPosColumn());
            }
        }
        String message = Objects.toString(Throwables.getRootCause(failure).getMessage(), "")
                .lines()
                .findFirst()
                .orElse("");
        if (!(failure instanceof CalciteException)) {
            return new TesseraException(
                    ErrorCode.INVALID_SQL, "This form of SQL is not supported: " + message, failure);
        }
        Matcher missing = MISSING.matcher(message);
        if (!missing.matches()) {
            return new TesseraException(ErrorCode.INVALID_SQL, message + place, failure);
        }
        List<String> owners = tables.stream()
                .filter(table -> missing.group(1).equals("Column")
                        && table.columns().stream()
                                .anyMatch(column -> column.name().equalsIgnoreCase(missing.group(2))))
                .map(SqlTable::name)
                .limit(3)
                .toList();
        if (!owners.isEmpty()) {
            return new TesseraException(
                    ErrorCode.INVALID_SQL,
                    message + place + ". It is a column of " + String.join(" and ", owners) + ".",
                    failure);
        }
        Stream<String> known = missing.group(1).equals("Column")
                ? tables.stream().flatMap(table -> table.columns().stream()).map(Expr.Column::name)
                : tables.stream().map(SqlTable::name);
        return new TesseraException(
                ErrorCode.INVALID_SQL,
                message.replaceFirst("^Object", "Table") + place + "."
                        + Suggestions.nearest(missing.group(2), known.toList()),
                failure);
    }

    private static String place(int line, int column) {
        return " (line " + line + ", column " + column + ")";
    }
}
