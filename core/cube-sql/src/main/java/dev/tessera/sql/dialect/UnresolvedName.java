package dev.tessera.sql.dialect;

import static java.util.Objects.requireNonNull;
import static org.apache.calcite.util.Static.RESOURCE;

import dev.tessera.core.SpecificCode;
import java.text.MessageFormat;
import java.text.ParsePosition;
import java.util.Map;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.runtime.Resources;

/** A validation error about a table or column. Calcite's own exception does not say which error it is, nor of what name. */
final class UnresolvedName extends CalciteContextException {
    private static final long serialVersionUID = 1L;

    /** By the templates in Calcite's resource bundle, whatever their wording is. */
    private static final Map<String, SpecificCode> CODES = Map.of(
            RESOURCE.objectNotFound("").raw(), SpecificCode.UNKNOWN_TABLE,
            RESOURCE.objectNotFoundWithin("", "").raw(), SpecificCode.UNKNOWN_TABLE,
            RESOURCE.tableNameNotFound("").raw(), SpecificCode.UNKNOWN_TABLE,
            RESOURCE.columnNotFound("").raw(), SpecificCode.UNKNOWN_COLUMN,
            RESOURCE.columnNotFoundInTable("", "").raw(), SpecificCode.UNKNOWN_COLUMN,
            RESOURCE.columnAmbiguous("").raw(), SpecificCode.AMBIGUOUS_COLUMN);

    final SpecificCode code;
    final String name;
    final String problem;

    private UnresolvedName(SpecificCode code, Resources.Inst error, CalciteContextException failure) {
        super(
                error.str(),
                requireNonNull(failure.getCause()),
                failure.getPosLine(),
                failure.getPosColumn(),
                failure.getEndPosLine(),
                failure.getEndPosColumn());
        // A resource hides its arguments, but its template can give them back.
        Object[] arguments = new MessageFormat(error.raw()).parse(error.str(), new ParsePosition(0));
        this.code = code;
        this.name = arguments[0].toString();
        this.problem = code == SpecificCode.UNKNOWN_TABLE
                ? "Table '" + name + "' not found" + (arguments.length > 1 ? " within '" + arguments[1] + "'" : "")
                : error.str();
    }

    /** The failure as it is, unless the error is one of these. */
    static CalciteContextException ifAboutAName(Resources.Inst error, CalciteContextException failure) {
        SpecificCode code = CODES.get(error.raw());
        return code == null ? failure : new UnresolvedName(code, error, failure);
    }
}
