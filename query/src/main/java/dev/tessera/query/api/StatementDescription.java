package dev.tessera.query.api;

import dev.tessera.core.column.DataType;
import java.util.List;

/** What a statement takes and gives, known without running it. */
public record StatementDescription(List<DataType> parameters, List<ResultColumn> columns) {}
