package dev.tessera.sql.dialect;

import com.google.common.base.Throwables;
import dev.tessera.core.ErrorCode;
import dev.tessera.core.SpecificCode;
import dev.tessera.core.TesseraException;
import dev.tessera.core.model.Expr;
import dev.tessera.sql.expr.PositionedException;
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
        position = position == null ? SqlParserPos.ZERO : position;
        return new PositionedException(
                SpecificCode.SYNTAX_ERROR,
                "Syntax error" + problem,
                position.getLineNum(),
                position.getColumnNum(),
                "",
                failure);
    }

    /** Calcite wraps what is thrown during validation, and reports what it cannot convert by any exception. */
    static TesseraException ofMeaning(Throwable failure, List<SqlTable> tables) {
        int line = 0;
        int column = 0;
        for (Throwable cause : Throwables.getCausalChain(failure)) {
            if (cause instanceof TesseraException own) {
                return own;
            }
            if (cause instanceof StackOverflowError) {
                return SqlText.tooDeep();
            }
            if (cause instanceof CalciteContextException context && context.getPosLine() > 0) {
                line = context.getPosLine();
                column = context.getPosColumn();
            }
        }
        if (failure instanceof UnresolvedName name) {
            return new PositionedException(name.code, name.problem, line, column, advice(name, tables), failure);
        }
        String message = Objects.toString(Throwables.getRootCause(failure).getMessage(), "")
                .lines()
                .findFirst()
                .orElse("");
        return failure instanceof CalciteException
                ? new PositionedException(null, message, line, column, "", failure)
                : new TesseraException(ErrorCode.INVALID_SQL, "This form of SQL is not supported: " + message, failure);
    }

    private static String advice(UnresolvedName missing, List<SqlTable> tables) {
        if (missing.code == SpecificCode.AMBIGUOUS_COLUMN) {
            return "";
        }
        if (missing.code == SpecificCode.UNKNOWN_TABLE) {
            return "."
                    + Suggestions.nearest(
                            missing.name, tables.stream().map(SqlTable::name).toList());
        }
        List<String> owners = tables.stream()
                .filter(table -> table.columns().stream()
                        .anyMatch(column -> column.name().equalsIgnoreCase(missing.name)))
                .map(SqlTable::name)
                .limit(3)
                .toList();
        if (!owners.isEmpty()) {
            return ". It is a column of " + String.join(" and ", owners) + ".";
        }
        Stream<String> columns =
                tables.stream().flatMap(table -> table.columns().stream()).map(Expr.Column::name);
        return "." + Suggestions.nearest(missing.name, columns.toList());
    }
}
