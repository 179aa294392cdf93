-- What PyHive and Superset read. Skep writes it, and the UPDATE and the DELETE leave Hive's reader deltas to merge.
CREATE DATABASE market;
USE market;

CREATE TABLE all_types (
  id INT, flag BOOLEAN, tiny TINYINT, small SMALLINT, big BIGINT, single FLOAT, wide DOUBLE, money DECIMAL(38, 10),
  text STRING, short VARCHAR(10), fixed CHAR(3), bytes BINARY, on_day DATE, at_time TIMESTAMP,
  list ARRAY<INT>, pairs MAP<STRING, INT>, nested STRUCT<name:STRING, scores:ARRAY<DOUBLE>>);
INSERT INTO all_types
SELECT 1, true, CAST(-128 AS TINYINT), 32767S, 9223372036854775807L, CAST(1.5 AS FLOAT), -2.25E100,
  1234567890123456789012345678.0123456789BD, 'a\t"蜂"\n🐝', 'honey', 'abc', unhex('00FF80'),
  DATE '2024-02-29', TIMESTAMP '2024-05-20 23:59:59.123456',
  array(1, NULL, 3), map('k', 7), named_struct('name', 'a "b"', 'scores', array(0.5D));
INSERT INTO all_types (id) VALUES (2);

CREATE TABLE sales (id INT, product STRING COMMENT 'What was sold', amount DECIMAL(10, 2)) PARTITIONED BY (dt STRING);
INSERT INTO sales VALUES
  (1, 'honey', 10.50, '2024-05-20'), (2, 'honey', 4.00, '2024-05-21'), (3, 'mead', 20.00, '2024-05-21'),
  (4, 'soap', 3.00, '2024-05-21');
UPDATE sales SET amount = 22.25 WHERE id = 3;
DELETE FROM sales WHERE id = 4;

CREATE VIEW revenue AS SELECT product, SUM(amount) AS revenue FROM sales GROUP BY product;
