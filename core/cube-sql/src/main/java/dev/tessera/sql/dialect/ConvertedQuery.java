package dev.tessera.sql.dialect;

import dev.tessera.core.column.DataType;
import java.util.List;
import org.apache.calcite.rel.RelRoot;

/** A validated query as relational algebra, and the type of each of its parameters. */
public record ConvertedQuery(RelRoot root, List<DataType> parameterTypes) {}
