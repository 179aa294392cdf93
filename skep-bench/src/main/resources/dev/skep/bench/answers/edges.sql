-- Awkward values. Each column is a list, and the lists have different lengths, so that the rows mix them.
-- None may be a time without a date: Hive 4 gives that today's date, so a recorded answer would not last.
CREATE TABLE edge STORED AS ORC TBLPROPERTIES ('transactional' = 'true') AS
SELECT id,
  array('Hello World', '', NULL, '  padded ', 'naïve café', '北京市 海淀区', 'a😀b😀', 'a,b,,c,', 'MiXeD case-words_here', '100%', 'k1:v1,k2:v2,k3', 'ßİı', 'aaa')[id % 13] AS s,
  array('l', '', 'a', NULL, ',', '😀', 'é', 'o W', '海', ' ', 'aa')[id % 11] AS t,
  array(0, 1, -1, 2, 5, NULL, -7, 2147483647, -2147483647 - 1, 12, 100, 3, 20240229, 65, -3, 31, 255)[id % 17] AS i,
  array(1, 0, -1, 2, 3, NULL, 7, -2, 20)[id % 9] AS j,
  array(0L, 1L, -5L, NULL, 9223372036854775807L, -9223372036854775807L, 1700000000L, 9007199254740993L, 86399L, 1234567890123L)[id % 10] AS b,
  array(0Y, 127Y, -127Y, NULL, 5Y, -1Y)[id % 6] AS y,
  array(0D, 1.5D, -2.5D, NULL, 2.5D, 1e-7, 12345678.9D, 1e300, -0.49D, 3D, 0.1D, 1e10, -1234.5678D, 0.5D)[id % 14] AS d,
  CAST(array(0.1D, 1.25D, NULL, -3D, 16777217D, 0D, 2.5D)[id % 7] AS FLOAT) AS f,
  CAST(array('0', '1.5', '-2.5', NULL, '9999999.999', '-0.001', '12.345', '100', '2.675', '-9999999.999', '0.5')[id % 11] AS DECIMAL(10,3)) AS m,
  CAST(array('1', '0', '3.1415926535', NULL, '9999999999999999999999999999.9999999999', '-0.0000000001', '123456789012.5', '-7')[id % 8] AS DECIMAL(38,10)) AS n,
  CAST(array('2024-02-29', '2023-12-31', NULL, '1970-01-01', '1969-12-31', '2021-01-03', '9999-01-31', '1900-03-01', '2024-01-31', '2023-02-28', '1988-04-17', '2020-12-28')[id % 12] AS DATE) AS dt,
  CAST(array('2024-02-29 23:59:59.999', '1970-01-01 00:00:00', '1969-12-31 23:59:58', NULL, '2023-03-12 02:30:00', '2021-11-07 09:30:00.123456789', '2038-01-19 03:14:08', '1991-04-14 12:00:00', '2024-12-30 08:05:03')[id % 9] AS TIMESTAMP) AS ts,
  array('2024-05-20', '2024-05-20 13:14:15', '20240520', '', NULL, '2024-5-2', '2023-02-30', '2024-13-01', 'yesterday', '2024-05-20T13:14:15', ' 2024-05-20 ', '2024/05/20', '2024-05-20 13:14:15.678', '2024-05-20 25:00:00', '2024-05', '2024-05-20 13:14', '1999-12-31 23:59:59', '2024-05-20x', '25:14:15')[id % 19] AS ds,
  array('1', '-12', '1.5', '', NULL, ' 7 ', 'abc', '1e3', '+4', '007', '2147483648', '9223372036854775808', '.5', '5.', '-0.9', '1,000', '0x1F', 'none', 'true', '12abc', '1d', '-', '0')[id % 23] AS ns,
  array(TRUE, FALSE, NULL, TRUE, FALSE)[id % 5] AS bo,
  array('{"a":1,"b":"x","c":[1,{"d":2.50},"北"],"e":{"f":null,"g":true}}', '', NULL, '[1,2,[3]]', '{"a":"\\u00e9\\n"}', '{bad', '{"a":1.0E2,"c":[],"b":""}', '{"c":[{"d":1},{"d":2}],"a":12345678901234567890}')[id % 8] AS js,
  array('https://u:p@example.com:8443/a/b.html?x=1&y=%20z&xx=3#top', 'example.com/a', NULL, '', 'http://例子.test/路径?x=值', 'ftp://example.org', 'http://example.com/?x=&y')[id % 7] AS url,
  split(array('a,b,c', '', NULL, 'z,y,z', '北,é')[id % 5], ',') AS arr,
  IF(id % 4 = 3, array(id, NULL, 1), array(3, id % 3)) AS nums,
  str_to_map(array('a:1,b:2', 'l:x', 'a', '北:京,a:')[id % 4]) AS mp,
  CAST(array('ab', 'abcde', NULL, '', 'a b ', '北京')[id % 6] AS VARCHAR(5)) AS vc,
  CAST(array('ab', NULL, '', '北京')[id % 4] AS BINARY) AS bi
FROM (SELECT posexplode(split(space(59), ' ')) AS (id, unused)) ids;
