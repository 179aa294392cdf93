CREATE TABLE IF NOT EXISTS format_one_days (n INT);
CREATE TEMPORARY TABLE today (n INT) WITH ('connector' = 'filesystem', 'path' = 'today.csv', 'format' = 'csv');
CREATE TEMPORARY TABLE extra (n INT) WITH ('connector' = 'filesystem', 'path' = 'extra.csv', 'format' = 'csv');
INSERT INTO format_one_days SELECT n FROM today;
INSERT INTO format_one_days SELECT n FROM extra;
