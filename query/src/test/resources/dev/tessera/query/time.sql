SELECT CAST(ts AS DATE), COUNT(*), COUNT(DISTINCT buyer) FROM sales GROUP BY 1;
SELECT date_trunc('hour', ts), SUM(units) FROM sales GROUP BY 1 ORDER BY 1 DESC LIMIT 30;
SELECT date_trunc('week', ts), extract(month FROM ts), extract(hour FROM ts), COUNT(*) FROM sales GROUP BY 1, 2, 3;
SELECT MIN(CAST(ts AS DATE)), MAX(date_trunc('hour', ts)), COUNT(DISTINCT CAST(ts AS DATE)) FROM sales WHERE ts IS NOT NULL;
SELECT COUNT(*) FROM sales WHERE ts >= DATE '2024-03-02' AND ts < DATE '2024-03-05';
SELECT COUNT(*) FROM sales WHERE ts >= TIMESTAMP '2024-03-01 07:00:00' AND TIMESTAMP '2024-03-06 19:00:00' > ts;
SELECT COUNT(*) FROM sales WHERE ts > '2024-03-03 06:59:59.999999' AND ts <= '2024-03-03 23:59:59.999999';
SELECT COUNT(*) FROM sales WHERE ts >= '2024-03-05' AND ts < '2024-03-03';
SELECT COUNT(*) FROM sales WHERE ts >= '2025-01-01' OR ts < NULL;
SELECT COUNT(*) FROM sales WHERE ts < '2024-03-01 05:00:00' OR ts >= DATE '2024-03-06' OR item = 'tea';
SELECT item, COUNT(*) FROM sales WHERE CAST(ts AS DATE) BETWEEN DATE '2024-03-03' AND DATE '2024-03-04' GROUP BY 1;
SELECT COUNT(*) FROM sales WHERE CAST(ts AS DATE) IN ('2024-03-01', '2024-03-06') AND extract(hour FROM ts) < 7;
SELECT COUNT(*) FROM sales WHERE date_trunc('hour', ts) <= TIMESTAMP '2024-03-04 00:20:00';
SELECT SUM(CASE WHEN ts >= DATE '2024-03-03' THEN units END), COUNT(*) FILTER (WHERE ts < '2024-03-01 09:00:00') FROM sales;
-- The flat table has the time cut to the grain, so any filter will do
SELECT ts_hour, COUNT(*) FROM sales_cube WHERE ts_hour < TIMESTAMP '2024-03-01 13:20:00' GROUP BY 1;
SELECT MIN(ts_hour), MAX(ts_hour) FROM sales_cube WHERE ts_hour > '2024-03-02' AND ts_hour <= '2024-03-04';
SELECT COUNT(*) FROM sales_cube WHERE ts_hour BETWEEN '2024-03-01 23:00:01' AND '2024-03-04 23:59:59';
SELECT COUNT(*) FROM sales_cube WHERE ts_hour = '2024-03-03';
SELECT COUNT(*) FROM sales_cube WHERE ts_hour = '2024-03-03 00:00:01';
SELECT COUNT(*) FROM sales_cube WHERE ts_hour = TIMESTAMP '2024-03-03' OR ts_hour > DATE '2024-03-06' OR ts_hour <> ts_hour;
SELECT COUNT(*) FILTER (WHERE ts_hour > DATE '2024-03-03'), COUNT(*) FILTER (WHERE ts_hour = DATE '2024-03-03'), COUNT(*) FILTER (WHERE ts_hour < DATE '2024-03-03') FROM sales_cube;
SELECT CAST(ts_hour AS DATE), extract(minute FROM ts_hour), c_name, s_name, AVG(price) FROM sales_cube GROUP BY 1, 2, 3, 4;
SELECT floor(extract(epoch FROM ts) / 7200) * 7200, COUNT(*) FROM sales GROUP BY 1;
-- Expressions that the cube keeps, below a window and on the optional side of a join.
SELECT DISTINCT CAST(ts AS DATE), price >= 100, RANK() OVER (PARTITION BY price >= 100 ORDER BY CAST(ts AS DATE)) FROM sales;
SELECT id, d FROM shops LEFT JOIN (SELECT shop_id, CAST(ts AS DATE) AS d FROM sales LEFT JOIN shops ON shop_id = id WHERE ts < '2024-03-01 03:00:00') ON id = shop_id;
SELECT id, d FROM shops FULL JOIN (SELECT shop_id, date_trunc('day', ts) AS d FROM sales WHERE size = 1) ON id = shop_id;
