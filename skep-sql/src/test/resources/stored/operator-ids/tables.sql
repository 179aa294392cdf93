-- The tables of OperatorIdsTest. Those of the catalog hive are only planned.
CREATE TEMPORARY TABLE orders (id INT, shop STRING, amount INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '1' SECOND) WITH (
  'connector' = 'kafka', 'topic' = 'orders', 'properties.bootstrap.servers' = '${kafka}',
  'scan.startup.mode' = 'earliest-offset', 'format' = 'json');
CREATE TEMPORARY TABLE payments (id INT, kind STRING) WITH (
  'connector' = 'kafka', 'topic' = 'payments', 'properties.bootstrap.servers' = '${kafka}',
  'scan.startup.mode' = 'latest-offset', 'format' = 'csv');
CREATE TEMPORARY TABLE two_topics (id INT) WITH (
  'connector' = 'kafka', 'topic' = 'payments;orders', 'properties.bootstrap.servers' = '${kafka}',
  'scan.startup.mode' = 'timestamp', 'scan.startup.timestamp-millis' = '1716163200000', 'format' = 'json');
CREATE TEMPORARY TABLE matching (id INT) WITH (
  'connector' = 'kafka', 'topic-pattern' = 'ord.*', 'properties.bootstrap.servers' = '${kafka}',
  'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset', 'format' = 'json');
CREATE TEMPORARY TABLE stock (id INT PRIMARY KEY NOT ENFORCED, shop STRING) WITH (
  'connector' = 'upsert-kafka', 'topic' = 'orders', 'properties.bootstrap.servers' = '${kafka}',
  'key.format' = 'json', 'value.format' = 'json');
CREATE TEMPORARY TABLE changes (id INT, shop STRING) WITH (
  'connector' = 'kafka', 'topic' = 'orders', 'properties.bootstrap.servers' = '${kafka}',
  'scan.startup.mode' = 'earliest-offset', 'format' = 'debezium-json');
CREATE TEMPORARY TABLE files (id INT, shop STRING) WITH ('connector' = 'filesystem', 'path' = 'in/../files', 'format' = 'csv');
CREATE TEMPORARY TABLE lenient (id INT) WITH (
  'connector' = 'filesystem', 'path' = '/skep-test/lenient', 'format' = 'json', 'json.ignore-parse-errors' = 'true');
CREATE TEMPORARY TABLE watched (id INT) WITH (
  'connector' = 'filesystem', 'path' = 'file:///skep-test/watched', 'format' = 'json', 'source.monitor-interval' = '1 s');
CREATE TEMPORARY TABLE numbers (id INT) WITH (
  'connector' = 'datagen', 'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '9');
CREATE TABLE hive.db.shops (id INT, shop STRING) WITH ('connector' = 'hive');
CREATE TABLE hive.db.items (id INT) WITH (
  'connector' = 'mysql-cdc', 'hostname' = 'mysql.invalid', 'port' = '3306', 'username' = 'skep',
  'database-name' = 'shop', 'table-name' = 'items');
CREATE TEMPORARY TABLE ids (id INT) WITH ('connector' = 'blackhole');
CREATE TEMPORARY TABLE totals (name STRING, total BIGINT) WITH ('connector' = 'blackhole');
