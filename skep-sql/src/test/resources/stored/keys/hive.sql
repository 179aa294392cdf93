-- The keys of these statements are in hive.keys. Nothing here is run.
SET table.sql-dialect = hive;
SET hive.exec.dynamic.partition.mode=nonstrict;
SET hivevar:limit = 10;
SET region = eu;
CREATE DATABASE IF NOT EXISTS ods COMMENT "raw data";
USE ods;
ADD JAR /opt/udf.jar;
CREATE TEMPORARY FUNCTION mask AS 'com.example.Mask';
CREATE EXTERNAL TABLE IF NOT EXISTS logs (id INT, tags ARRAY<STRING>, extra MAP<STRING,STRUCT<a:INT>>)
  PARTITIONED BY (dt STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' LOCATION '/data/logs';
CREATE TABLE events (id INT, tag STRING) PARTITIONED BY (dt STRING) STORED AS ORC TBLPROPERTIES ("transactional"="true");
CREATE TABLE archive LIKE events;
CREATE TEMPORARY TABLE stream (id INT) WITH ('connector' = 'kafka', 'topic' = 'events');
CREATE VIEW tagged AS SELECT id, tag, dt FROM logs LATERAL VIEW explode(tags) t AS tag;
MSCK REPAIR TABLE logs;
ALTER TABLE logs ADD IF NOT EXISTS PARTITION (dt='${hivevar:day}') LOCATION '/data/logs/${day}';
ALTER TABLE events ADD COLUMNS (note STRING);
ALTER TABLE events DROP IF EXISTS PARTITION (dt='old');
LOAD DATA LOCAL INPATH 'in/${day}.tsv' INTO TABLE logs PARTITION (dt='${day}');
LOAD DATA INPATH '/in/all.tsv' OVERWRITE INTO TABLE logs PARTITION (dt='all');
INSERT INTO TABLE events PARTITION (dt='${day}') SELECT id, mask(tag) FROM tagged LIMIT ${limit};
INSERT OVERWRITE TABLE events PARTITION (dt) SELECT id, "it\'s; ${hiveconf:region}", dt FROM logs DISTRIBUTE BY dt;
insert into ods.`events` partition (dt = 'x') (id) values (1L), (2Y), (3.5BD);
INSERT INTO events SELECT /*+ MAPJOIN(l) */ s.id, extra['k'].a, dt FROM stream s LEFT OUTER JOIN logs l ON s.id <=> l.id AND l.id != 0;
FROM logs
  INSERT INTO TABLE events PARTITION (dt='a') SELECT id, tags[0]
  INSERT OVERWRITE TABLE archive PARTITION (dt='a') SELECT id, tags[1]
  INSERT INTO archive PARTITION (dt='b') SELECT id, tags[2] WHERE id == 1;
WITH recent AS (SELECT * FROM events WHERE dt > '${day}') INSERT INTO archive SELECT * FROM recent;
BEGIN STATEMENT SET;
INSERT INTO TABLE events SELECT * FROM archive;
INSERT OVERWRITE TABLE archive SELECT * FROM tagged;
END;
CREATE TABLE counts STORED AS ORC AS SELECT tag, count(*) AS n FROM events GROUP BY tag;
UPDATE events SET tag = upper(tag) WHERE id < ${hivevar:limit};
DELETE FROM events WHERE tag RLIKE '\\d+';
MERGE INTO events e USING archive a ON e.id = a.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (a.id, a.tag, a.dt);
TRUNCATE TABLE archive PARTITION (dt='a');
ANALYZE TABLE events PARTITION (dt) COMPUTE STATISTICS;
SHOW PARTITIONS events;
DESCRIBE FORMATTED events;
SELECT tag FROM events SORT BY tag;
FROM events SELECT id;
CALL sys.compact('ods.events');
ALTER MATERIALIZED TABLE sales SUSPEND;
DROP TABLE IF EXISTS counts PURGE;
RESET table.sql-dialect;
INSERT INTO events SELECT * FROM tagged;
