-- The keys of these statements are in flink.keys. Nothing here is run.
SET 'execution.runtime-mode' = 'streaming';
SET pipeline.name = nightly load;
RESET 'pipeline.name';
ADD JAR '/opt/udf.jar';
LOAD MODULE hive;
USE MODULES hive, core;
CREATE DATABASE IF NOT EXISTS shop;
USE shop;
CREATE TEMPORARY FUNCTION mask AS 'com.example.Mask';
CREATE TEMPORARY SYSTEM FUNCTION IF NOT EXISTS `Hash` AS 'com.example.Hash' LANGUAGE JAVA;
CREATE TEMPORARY TABLE clicks (
  id BIGINT, `user` STRING, ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '1' SECOND  /* a comment */
) WITH ('connector' = 'kafka', 'topic' = 'clicks', 'properties.bootstrap.servers' = '${kafka}', 'format' = 'json');
CREATE TEMPORARY TABLE today (id BIGINT, amount DECIMAL(10, 2)) WITH (
  'connector' = 'filesystem', 'path' = 'in/${day}.csv', 'format' = 'csv');
CREATE TEMPORARY TABLE customers (id BIGINT) WITH ('connector' = 'jdbc', 'password' = '${password}');
CREATE TEMPORARY TABLE own (id BIGINT) WITH ('connector' = 'kafka', 'topic' = 'own-${run_id}');
CREATE TEMPORARY TABLE later WITH ('scan.startup.mode' = 'latest-offset') LIKE clicks;
CREATE TABLE IF NOT EXISTS orders (id BIGINT PRIMARY KEY NOT ENFORCED, amount DECIMAL(10, 2), dt STRING) PARTITIONED BY (dt);
CREATE TABLE visits (id BIGINT COMMENT 'it\'s "quoted"') PARTITIONED BY (dt STRING) CLUSTERED BY (id) INTO 4 BUCKETS
  STORED AS ORC TBLPROPERTIES ('transactional' = 'true');
CREATE EXTERNAL TABLE raw (line STRING) STORED AS TEXTFILE LOCATION '/data/${day}';
CREATE TEMPORARY VIEW large AS SELECT * FROM today WHERE amount >= 1.5E3 AND id <> -1;
CREATE VIEW shop.`Recent Orders` AS SELECT * FROM orders;
INSERT INTO orders SELECT id, amount, '${day}' FROM large;
INSERT INTO orders SELECT id, amount, '${day}' FROM large;
insert into `orders` (id, dt) values (1, 'it''s 北京'), (2, '$${day}');
INSERT INTO TABLE hive.shop.visits PARTITION (dt = '${day}') SELECT c.id FROM clicks AS c INNER JOIN customers USING (id);
INSERT INTO orders /*+ OPTIONS('sink.parallelism' = '2') */ SELECT id, 0, mask(`user`) || 'x' FROM later;
INSERT OVERWRITE orders SELECT CHAR_LENGTH(line), 0, X'1F' FROM raw;
INSERT OVERWRITE TABLE other.copy WITH w AS (SELECT * FROM orders) SELECT * FROM w;
INSERT INTO own SELECT id FROM today;
INSERT INTO visits SELECT id, 'own' FROM own;
INSERT INTO visits SELECT id, 'w' FROM TABLE(TUMBLE(DATA => TABLE clicks, TIMECOL => DESCRIPTOR(ts), SIZE => INTERVAL '1' HOUR));
BEGIN STATEMENT SET;
INSERT INTO orders SELECT id, amount, 'a' FROM today;
INSERT OVERWRITE visits SELECT id, 'a' FROM today;
END;
EXECUTE STATEMENT SET BEGIN
  INSERT INTO orders SELECT id, amount, 'b' FROM today;
  INSERT INTO shop.visits SELECT id, 'b' FROM today;
END;
EXECUTE INSERT INTO orders VALUES (3, 3, 'c');
CREATE TABLE totals WITH ('transactional' = 'true') AS SELECT dt, SUM(amount) AS amount FROM orders GROUP BY dt;
CREATE OR REPLACE TABLE totals AS SELECT * FROM orders;
UPDATE orders SET amount = amount * 2 WHERE dt = '${day}';
DELETE FROM orders WHERE id IN (SELECT id FROM today);
MERGE INTO orders AS o USING today t ON o.id = t.id
  WHEN MATCHED AND t.amount IS NULL THEN DELETE
  WHEN MATCHED THEN UPDATE SET amount = t.amount
  WHEN NOT MATCHED THEN INSERT VALUES (t.id, t.amount, '${day}');
CREATE MATERIALIZED TABLE sales PARTITIONED BY (dt) FRESHNESS = INTERVAL '10' SECOND AS SELECT dt, COUNT(*) AS n FROM orders GROUP BY dt;
ALTER MATERIALIZED TABLE sales REFRESH PARTITION (dt = '${day}');
SHOW MATERIALIZED TABLES;
DROP MATERIALIZED TABLE IF EXISTS sales;
ALTER TABLE orders SET ('sink.version-column' = 'amount');
ALTER TABLE visits DROP IF EXISTS PARTITION (dt = 'a');
TRUNCATE TABLE visits;
ANALYZE TABLE orders COMPUTE STATISTICS;
CALL sys.compact('shop.orders');
CALL sys.show_compactions();
COMPILE PLAN 'plan.json' FOR INSERT INTO orders VALUES (4, 4, 'd');
EXECUTE PLAN 'plan.json';
SELECT * FROM shop.`Recent Orders`;
WITH w AS (VALUES (1)) SELECT * FROM w;
EXPLAIN INSERT INTO orders VALUES (5, 5, 'e');
DESCRIBE orders;
DROP TEMPORARY VIEW large;
DROP TABLE totals;
CREATE CATALOG old WITH ('type' = 'hive', 'hive-conf-dir' = '/etc/hive');
USE CATALOG old;
INSERT INTO orders VALUES (6, 6, 'f');
USE hive.shop;
INSERT INTO orders VALUES (6, 6, 'f');
