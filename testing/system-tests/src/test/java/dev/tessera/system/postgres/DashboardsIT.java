package dev.tessera.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.system.harness.ResultRows;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Statements of the forms that Grafana, Superset and Metabase send, plain and prepared. */
class DashboardsIT extends ShopFixture {
    @Test
    void grafanaFindsTablesAndColumns() throws SQLException {
        String onPath = """
                (SELECT CASE WHEN trim(path[n]) = '"$user"' THEN user ELSE trim(path[n]) END
                 FROM generate_series(array_lower(string_to_array(current_setting('search_path'), ','), 1),
                                      array_upper(string_to_array(current_setting('search_path'), ','), 1)) AS n,
                      string_to_array(current_setting('search_path'), ',') path)""";

        gives("SELECT current_setting('server_version_num')::int / 100 AS version", "1500");
        gives("SELECT extversion FROM pg_extension WHERE extname = 'timescaledb'");
        gives("""
                SELECT CASE WHEN quote_ident(table_schema) IN %s THEN quote_ident(table_name)
                            ELSE quote_ident(table_schema) || '.' || quote_ident(table_name) END AS "table"
                FROM information_schema.tables WHERE quote_ident(table_schema) NOT IN ('information_schema', 'pg_catalog')
                ORDER BY CASE WHEN quote_ident(table_schema) IN %<s THEN 0 ELSE 1 END, 1""".formatted(onPath), "orders", "orders_cube", "ref.\"Shops\"");
        gives("""
                SELECT quote_ident(column_name) AS "column", data_type AS "type" FROM information_schema.columns
                WHERE CASE WHEN array_length(parse_ident('ref."Shops"'), 1) = 2
                      THEN table_schema = (parse_ident('ref."Shops"'))[1] AND table_name = (parse_ident('ref."Shops"'))[2]
                      ELSE table_schema IN %s END""".formatted(onPath), "id|integer", "\"City\"|character varying");
    }

    @Test
    void supersetFindsTablesAndColumns() throws SQLException {
        gives("select pg_catalog.version(), current_schema()", "PostgreSQL 15.0 (Tessera)|public");
        gives("show transaction isolation level", "read committed");
        gives(
                "SELECT t.oid, typarray FROM pg_type t JOIN pg_namespace ns ON typnamespace = ns.oid WHERE typname = 'hstore'");
        gives(
                "SELECT nspname FROM pg_namespace WHERE nspname NOT LIKE 'pg_%' ORDER BY nspname",
                "information_schema", "public", "ref");
        gives("""
                SELECT a.attname, pg_catalog.format_type(a.atttypid, a.atttypmod), a.attnotnull, d.description,
                  (SELECT json_build_object('start', s.seqstart) FROM pg_catalog.pg_sequence s WHERE s.seqrelid = a.attrelid) AS identity
                FROM pg_catalog.pg_attribute a LEFT JOIN pg_catalog.pg_description d ON (d.objoid = a.attrelid AND d.objsubid = a.attnum)
                WHERE a.attrelid = 'orders'::regclass AND a.attnum BETWEEN 5 AND 6 AND NOT a.attisdropped ORDER BY a.attnum""", "price|numeric(12,2)|false|null|null", "ratio|double precision|false|null|null");
    }

    @Test
    void metabaseSyncs() throws SQLException {
        gives("SELECT TRUE AS \"_\" FROM \"public\".\"orders_cube\" WHERE 1 <> 1 LIMIT 0");
        gives("""
                WITH rights AS (
                  SELECT t.objectname AS table, has_table_privilege(current_user, t.objectname, 'select') AS select,
                         pg_catalog.has_any_column_privilege(current_user, t.objectname, 'update') AS update
                  FROM (SELECT schemaname, tablename AS objectname FROM pg_catalog.pg_tables
                        UNION SELECT schemaname, viewname FROM pg_catalog.pg_views) t WHERE t.schemaname !~ '^p')
                SELECT r.* FROM rights r""", "Shops|true|false");
        gives("""
                SELECT "c"."relname", CASE "c"."relkind" WHEN 'r' THEN 'TABLE' ELSE NULL END AS "type", NULLIF("s"."n_live_tup", 0)
                FROM "pg_catalog"."pg_class" AS "c" INNER JOIN "pg_catalog"."pg_namespace" AS "n" ON "c"."relnamespace" = "n"."oid"
                LEFT JOIN "pg_catalog"."pg_description" AS "d" ON ("c"."oid" = "d"."objoid") AND ("d"."classoid" = 'pg_class'::regclass)
                LEFT JOIN "pg_stat_user_tables" AS "s" ON "c"."relname" = "s"."relname"
                WHERE "n"."nspname" IN ('ref') ORDER BY "type" ASC""", "Shops|TABLE|null");
        gives("""
                SELECT c.column_name AS name, FORMAT('%s', c.udt_name), c.ordinal_position - 1 AS "database-position", pk.column_name IS NOT NULL,
                       COL_DESCRIPTION(CAST(CAST(FORMAT('%I.%I', c.table_schema, c.table_name) AS regclass) AS oid), c.ordinal_position)
                FROM information_schema.columns AS c
                LEFT JOIN (SELECT tc.table_name, kc.column_name FROM information_schema.table_constraints AS tc
                           INNER JOIN information_schema.key_column_usage AS kc ON tc.constraint_name = kc.constraint_name) AS pk
                       ON c.column_name = pk.column_name
                WHERE c.table_schema = 'ref'
                UNION ALL SELECT attname, NULL, attnum, FALSE, NULL FROM pg_class pc JOIN pg_attribute ON attrelid = pc.oid WHERE relkind = 'm'
                ORDER BY "database-position" DESC""", "City|varchar|1|false|null", "id|int4|0|false|null");
    }

    @Test
    void timeSeriesAgreeWithDuckDb() throws SQLException {
        agrees("""
                SELECT floor(extract(epoch from ts)/21600)*21600 AS "time", sum(price) FROM orders_cube
                WHERE ts BETWEEN '2024-03-01T02:00:00.123Z' AND '2024-03-02T02:00:00Z' GROUP BY 1 ORDER BY 1""", """
                SELECT floor((epoch(ts) - 8 * 3600) / 21600) * 21600, sum(price) FROM orders
                WHERE ts BETWEEN '2024-03-01 11:00' AND '2024-03-02 10:00' GROUP BY 1 ORDER BY 1""");
        agrees("""
                SELECT DATE_TRUNC('day', ts) AS __timestamp, sum(price) AS "SUM(price)" FROM public.orders_cube
                WHERE ts >= TO_TIMESTAMP('2024-03-01 06:00:00.000000', 'YYYY-MM-DD HH24:MI:SS.US') AND item ILIKE '%CAF%'
                GROUP BY DATE_TRUNC('day', ts) ORDER BY "SUM(price)" DESC LIMIT 10000""", """
                SELECT date_trunc('day', ts), sum(price) FROM orders WHERE ts >= '2024-03-01 06:00' AND item = 'Café' GROUP BY 1 ORDER BY 2 DESC""");
        agrees("""
                -- Metabase:: userID: 1
                SELECT (DATE_TRUNC('week', ("public"."orders_cube"."ts" + INTERVAL '1 day')) + INTERVAL '-1 day') AS "ts", COUNT(*) AS "count"
                FROM "public"."orders_cube" WHERE "public"."orders_cube"."ts" < timestamp with time zone '2024-03-05 08:00:00.000Z'
                GROUP BY (DATE_TRUNC('week', ("public"."orders_cube"."ts" + INTERVAL '1 day')) + INTERVAL '-1 day') ORDER BY 1 ASC""", """
                SELECT date_trunc('week', ts + INTERVAL 1 DAY) - INTERVAL 1 DAY, count(*) FROM orders WHERE ts < '2024-03-05 16:00' GROUP BY 1 ORDER BY 1""");
        agrees(
                "SELECT to_char(ts, 'YYYY-MM-DD'), (extract(dow from ts))::integer, COUNT(*) FROM orders_cube GROUP BY 1, 2 ORDER BY 1",
                "SELECT strftime(ts, '%Y-%m-%d'), dayofweek(ts), count(*) FROM orders GROUP BY ALL ORDER BY 1");
    }

    private void gives(String sql, String... expected) throws SQLException {
        for (ResultRows answer : answers(sql)) {
            assertThat(lines(answer)).as(sql).containsExactly(expected);
        }
    }

    private void agrees(String sql, String inDuckDb) throws SQLException {
        for (ResultRows answer : answers(sql)) {
            assertThat(answer.rows()).isNotEmpty();
            answer.assertMatches(oracle.query(inDuckDb), true, sql);
        }
    }

    private List<ResultRows> answers(String sql) throws SQLException {
        try (Connection plain = connect("&preferQueryMode=simple");
                Connection prepared = connect("&prepareThreshold=-1")) {
            return List.of(query(plain, sql), query(prepared, sql));
        }
    }
}
