CREATE TABLE IF NOT EXISTS format_one_a (n INT);
CREATE TABLE IF NOT EXISTS format_one_b (n INT);
CREATE TEMPORARY TABLE today (n INT) WITH ('connector' = 'filesystem', 'path' = 'today.csv', 'format' = 'csv');
INSERT INTO format_one_a SELECT n FROM today;
INSERT INTO format_one_b SELECT n + 1 FROM today;
