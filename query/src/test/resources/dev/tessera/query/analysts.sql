-- Arrays
SELECT item, COUNT(*) FROM sales WHERE item = ANY(ARRAY['tea', 'rice']) AND size <> ALL(ARRAY[0, 5]) GROUP BY 1;
SELECT id, id = ANY(ARRAY[1, NULL]), id <> ALL(ARRAY[1, NULL]), floor_area > ALL(ARRAY[10, 30]), floor_area <= SOME(ARRAY[10, 30]), id <> ANY(ARRAY[1, 1]), id = ALL(ARRAY[1]) FROM shops;
SELECT id, floor_area = ANY(ARRAY[]::int[]), floor_area <> ALL('{}'), id = ANY('{1, 2}'::int[]), city = ANY(CAST('{"Oslo",NULL}' AS text[])), id = ANY(NULL) FROM shops
IN DUCKDB SELECT id, false, true, id IN (1,2), city IN ('Oslo', NULL), NULL FROM shops;
SELECT COUNT(*) = ANY('{}') FROM shops
IN DUCKDB SELECT false;
SELECT COUNT(*) FROM sales WHERE ts::date = ANY(ARRAY['2024-03-01', '2024-03-03']::date[]);
SELECT name FROM shops WHERE name ILIKE ANY(ARRAY['n%', '%E']) OR name NOT LIKE ALL('{%o%,%e%}') OR city ~~* ANY(ARRAY['k%'])
IN DUCKDB SELECT name FROM shops WHERE name ILIKE 'n%' OR name ILIKE '%E' OR (name NOT LIKE '%o%' AND name NOT LIKE '%e%') OR city ILIKE 'k%';
SELECT id FROM shops WHERE id = ANY((SELECT size FROM sales));
-- GROUP BY ALL and ORDER BY ALL
SELECT item, ts::date AS ts, size % 2, SUM(price), 'x', 7, RANK() OVER (ORDER BY SUM(price)), (SELECT MAX(id) FROM shops) FROM sales GROUP BY ALL HAVING COUNT(*) > 3 ORDER BY ALL DESC LIMIT 9;
SELECT upper(item) AS item, COUNT(*) FROM sales GROUP BY ALL;
SELECT COUNT(*), 'x' FROM sales WHERE size = 77 GROUP BY ALL;
SELECT item FROM sales GROUP BY ALL UNION ALL SELECT city FROM (SELECT city FROM shops GROUP BY ALL) ORDER BY ALL NULLS FIRST;
SELECT *, COUNT(*) FROM (SELECT city, country_code FROM shops) GROUP BY ALL ORDER BY ALL;
SELECT CASE WHEN size > 1 THEN 'big' END, CASE WHEN SUM(price) > 1 THEN 1 END, COUNT(*) FILTER (WHERE item = 'tea'), median(size) FROM sales GROUP BY ALL;
SELECT * EXCLUDE (name, city) FROM shops ORDER BY ALL;
-- One time minus another
SELECT EXTRACT(EPOCH FROM MAX(ts) - TIMESTAMP '2024-03-01 00:00:00.25'), date_part('epoch', (MAX(ts) - MIN(ts::date))) / 3600 FROM sales;
SELECT EXTRACT(DAY FROM MAX(ts) - MIN(ts::date)), EXTRACT(HOUR FROM MAX(ts) - MIN(ts::date)), EXTRACT(MINUTE FROM MIN(ts::date) - MAX(ts)), EXTRACT(SECOND FROM MAX(ts) - MIN(ts::date)), EXTRACT(DAY FROM MAX(ts::date) - 1), EXTRACT(DAY FROM MAX(ts::date) - MAX(size)) FROM sales;
SELECT round(EXTRACT(EPOCH FROM AVG(h - p))), EXTRACT(EPOCH FROM MAX(h - p)), COUNT(*) FILTER (WHERE h - p > INTERVAL '2 hours'),
  COUNT(*) FILTER (WHERE h - p BETWEEN INTERVAL '90' MINUTE AND '0.125 days'::interval), MAX(h - p) >= INTERVAL '1 day',
  MAX(EXTRACT(EPOCH FROM INTERVAL '1 day 01:30:05'))
FROM (SELECT h, LAG(h) OVER (ORDER BY h) p FROM (SELECT DISTINCT date_trunc('hour', ts) h FROM sales WHERE size = 1 AND shop_id = 2));
-- Intervals
SELECT DATE '2024-02-29' + INTERVAL '1 year 1 month', DATE '2024-01-30' + INTERVAL '1 day 1 month';
SELECT ts::date + (size || ' days')::interval, COUNT(*) FROM sales GROUP BY 1;
SELECT ts::date + CAST('1 day' AS INTERVAL), COUNT(*) FROM sales GROUP BY 1;
SELECT ts::date + (INTERVAL '1 month' - INTERVAL '1 day'), COUNT(*) FROM sales GROUP BY 1;
SELECT ts::date + INTERVAL '01:30:00', COUNT(*) FROM sales GROUP BY 1;
SELECT DATE '2024-03-01' + INTERVAL '2 01:30:00', DATE '2024-03-01' + CAST('-2 +01:30' AS INTERVAL)
IN DUCKDB SELECT TIMESTAMP '2024-03-03 01:30:00', TIMESTAMP '2024-02-28 01:30:00';
SELECT DATE '2024-03-31' + floor(size / 2.0) * INTERVAL '1 month' FROM sales GROUP BY size;
SELECT d, SUM(n) OVER (ORDER BY d RANGE BETWEEN INTERVAL '2 days' PRECEDING AND CURRENT ROW) FROM (SELECT ts::date d, COUNT(*) n FROM sales GROUP BY 1);
SELECT d, SUM(n) OVER (ORDER BY d RANGE INTERVAL '1 month' PRECEDING), SUM(n) OVER (ORDER BY d RANGE BETWEEN INTERVAL 100 DAY PRECEDING AND INTERVAL '36 hours' FOLLOWING) FROM (SELECT ts::date d, COUNT(*) n FROM sales GROUP BY 1);
-- STRING_AGG
SELECT country_code, string_agg(name, ', ' ORDER BY id DESC), string_agg(DISTINCT city, '|' ORDER BY city), COUNT(*), string_agg(id, '' ORDER BY floor_area NULLS FIRST) FILTER (WHERE id <> 3) FROM shops GROUP BY 1;
SELECT city, GROUPING(city), string_agg(name, ',' ORDER BY name), median(floor_area) FROM shops GROUP BY ROLLUP (city);
SELECT string_agg(name, ','), median(id), COUNT(*) FROM shops WHERE id > 100;
SELECT size, string_agg(item, '-' ORDER BY item), SUM(price) FROM sales WHERE shop_id = 9 GROUP BY 1 HAVING size > 0;
SELECT listagg(name, ';') WITHIN GROUP (ORDER BY city DESC, id) FROM shops
IN DUCKDB SELECT string_agg(name, ';' ORDER BY city DESC, id) FROM shops;
SELECT id, (SELECT string_agg(name, ',' ORDER BY name) FROM shops b WHERE b.city = a.city), (SELECT median(size + a.id) FROM sales WHERE shop_id = a.id) FROM shops a;
SELECT string_agg(item || ':' || n, ' ' ORDER BY n DESC, item) FROM (SELECT item, COUNT(*) n FROM sales GROUP BY 1);
-- Percentiles: of a subquery, of dimensions beside measures, of detail, and over windows
SELECT median(n), percentile_cont(0.9) WITHIN GROUP (ORDER BY n), percentile_disc(0.9) WITHIN GROUP (ORDER BY n), percentile_cont(0.25) WITHIN GROUP (ORDER BY n DESC), percentile_disc(0) WITHIN GROUP (ORDER BY n DESC), percentile_disc(1) WITHIN GROUP (ORDER BY d), quantile_cont(r::double, 0.33) FROM (SELECT ts::date d, item, COUNT(*) n, SUM(price) r FROM sales GROUP BY 1, 2);
SELECT item, median(shop_id), median(DISTINCT shop_id), percentile_disc(0.7) WITHIN GROUP (ORDER BY city) FILTER (WHERE size = 1), SUM(price), COUNT(DISTINCT buyer) FROM sales LEFT JOIN shops ON id = shop_id GROUP BY 1 ORDER BY median(shop_id), 1;
SELECT shop_id, median(weight), percentile_disc(0.1) WITHIN GROUP (ORDER BY weight), SUM(price) FROM sales GROUP BY 1;
SELECT id, median(floor_area) OVER (PARTITION BY country_code), id - median(id) OVER (), quantile_disc(name, 0.5) OVER () FROM shops;
SELECT item, median(SUM(units)) OVER () FROM sales GROUP BY 1;
SELECT id, percentile_cont(0.5) WITHIN GROUP (ORDER BY id) OVER (PARTITION BY city) FROM shops
IN DUCKDB SELECT id, median(id) OVER (PARTITION BY city) FROM shops;
-- DISTINCT ON
SELECT DISTINCT ON (city) city, name FROM shops ORDER BY city, id DESC;
SELECT DISTINCT ON (city) * FROM shops ORDER BY city, floor_area DESC NULLS FIRST LIMIT 3;
SELECT DISTINCT ON (1) item, size, SUM(price) AS price FROM sales GROUP BY 1, 2 ORDER BY 1, price DESC;
SELECT DISTINCT ON (d) ts::date AS d, item, COUNT(*) AS n FROM sales GROUP BY ALL ORDER BY d, n DESC, item;
SELECT DISTINCT ON (item) item, size FROM sales GROUP BY 1, 2 ORDER BY item, SUM(price) DESC;
WITH t AS (SELECT DISTINCT ON (country_code, id > 2) -id AS id, name FROM shops ORDER BY country_code, shops.id > 2, id) SELECT DISTINCT ON (id % 2) id, name FROM t ORDER BY id % 2, name;
SELECT DISTINCT ON (size) size FROM sales;
SELECT DISTINCT ON (item) item, ts::date FROM sales ORDER BY item, ts::date DESC;
SELECT DISTINCT ON (k) city AS k, (SELECT COUNT(*) FROM sales WHERE shop_id = id) AS n FROM shops ORDER BY k, n DESC;
SELECT id, (SELECT DISTINCT ON (city) name FROM shops b WHERE b.city = a.city ORDER BY city, id) FROM shops a;
SELECT DISTINCT ON (city) city, SUM(id) OVER () AS r FROM shops ORDER BY city, id;
-- Windows
SELECT id, AVG(floor_area) OVER (w ROWS 2 PRECEDING) FROM shops WINDOW w AS (ORDER BY id);
SELECT id, AVG(floor_area) OVER (w ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM shops WINDOW w AS (PARTITION BY country_code > 'G');
SELECT id, AVG(floor_area) OVER v FROM shops WINDOW w AS (ORDER BY id), v AS (w ROWS 1 PRECEDING);
SELECT id, LAST_VALUE(name) OVER (w ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING), LAST_VALUE(name) OVER w, RANK() OVER w FROM shops WINDOW w AS (PARTITION BY city ORDER BY id);
SELECT id, SUM(floor_area) FILTER (WHERE id > 1) OVER (ORDER BY id) FROM shops;
SELECT id, count_if(id > 1) FILTER (WHERE id < 5) OVER (ORDER BY id), COUNT(DISTINCT city) FILTER (WHERE id > 1) OVER (), median(id) FILTER (WHERE id > 1) OVER () FROM shops;
SELECT -id AS id FROM shops QUALIFY ROW_NUMBER() OVER (ORDER BY id) = 1;
SELECT item, SUM(price) AS price FROM sales GROUP BY 1 QUALIFY RANK() OVER (ORDER BY SUM(price)) = 1;
SELECT id, stddev(id * 1.5e0) OVER (ORDER BY id ROWS 2 PRECEDING), var_pop(floor_area * 0.5e0) OVER () FROM shops;
SELECT item, stddev(size * 1.5e0), var_pop(DISTINCT size * 1e0) FROM sales GROUP BY 1;
-- The columns of USING
SELECT * FROM shops a FULL JOIN (SELECT shop_id AS id, COUNT(*) n FROM sales GROUP BY 1) b USING (id) WHERE id > 5 ORDER BY id;
SELECT id, COUNT(*) FROM shops a RIGHT JOIN (SELECT DISTINCT shop_id AS id FROM sales) b USING (id) GROUP BY id HAVING id > 1 ORDER BY id;
SELECT shop_id, SUM(price) AS price FROM sales LEFT JOIN (SELECT id AS shop_id, city FROM shops) USING (shop_id) LEFT JOIN (SELECT 1 AS shop_id, 2 AS k) c USING (shop_id) WHERE shop_id IN (SELECT size FROM sales) GROUP BY shop_id ORDER BY SUM(price), shop_id;
SELECT id, SUM(id) OVER w AS n FROM shops NATURAL FULL JOIN (SELECT 8 AS id) b WHERE id > 2 WINDOW w AS (ORDER BY id) ORDER BY -id;
SELECT id, COUNT(*) FROM shops a RIGHT JOIN (SELECT DISTINCT shop_id AS id FROM sales) b USING (id) GROUP BY id ORDER BY id;
SELECT id, COUNT(*) FROM shops a FULL JOIN (SELECT 8 AS id) b USING (id) GROUP BY ALL;
SELECT DISTINCT ON (id) id, name FROM shops a FULL JOIN (SELECT 8 AS id) b USING (id) ORDER BY id;
SELECT id, n FROM shops JOIN (VALUES (1)) v(id) USING (id), LATERAL (SELECT 1 AS n) l WHERE id > 0;
-- Other spellings of Hive's and PostgreSQL's
SELECT item, SUM(units) FROM sales GROUP BY item WITH ROLLUP
IN DUCKDB SELECT item, SUM(units) FROM sales GROUP BY ROLLUP(item);
SELECT item, size, SUM(units) FROM sales GROUP BY item, size WITH CUBE
IN DUCKDB SELECT item, size, SUM(units) FROM sales GROUP BY CUBE(item, size);
SELECT item, size, SUM(units) FROM sales GROUP BY item, size GROUPING SETS ((item), (size))
IN DUCKDB SELECT item, size, SUM(units) FROM sales GROUP BY GROUPING SETS ((item), (size));
SELECT upper(item) AS u, size, COUNT(*) FROM sales GROUP BY 1, 2 WITH ROLLUP
IN DUCKDB SELECT upper(item) AS u, size, COUNT(*) FROM sales GROUP BY ROLLUP (u, size);
WITH t AS MATERIALIZED (SELECT item, COUNT(*) n FROM sales GROUP BY 1) SELECT MAX(n) FROM t;
SELECT item, SUM(units) FROM sales GROUP BY item ORDER BY 1 LIMIT NULL;
SELECT COUNT(*) FROM sales WHERE item ~~ 't%' OR item ~~* 'C%';
SELECT item, COUNT(*) FROM sales GROUP BY 1 ORDER BY item COLLATE "C";
SELECT item AS select, size AS order FROM sales GROUP BY 1, 2;
SELECT 2 * id || '%', (id + 1) || 'x', -id || 'x', length(name || 'x') + 1 FROM shops;
