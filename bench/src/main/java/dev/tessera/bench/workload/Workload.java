package dev.tessera.bench.workload;

import dev.tessera.testing.DuckDb;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Tables, the cubes over them, and queries. */
public interface Workload {
    String name();

    /** Each is kept in a file named {@code TABLE.parquet}, beside the cube files. */
    List<String> tables();

    /** The text of each cube file, by the cube's name. */
    Map<String, String> cubes(Variant variant);

    List<Query> queries();

    /** Creates the tables, always with the same rows for the same count of fact rows. */
    void generate(DuckDb database, long rows) throws SQLException;
}
