"""PyHive reads every type into pandas, and its SQLAlchemy dialect finds the tables. Both servers must give the same."""

from dataclasses import replace
from datetime import datetime
from decimal import Decimal

import pandas
import sqlalchemy
from pyhive import hive
from servers import Server, both, expect
from thrift.transport.TTransport import TTransportException

# Each column's type, and its value in the first row of tables.sql.
COLUMNS = {
    "id": ("INT", 1),
    "flag": ("BOOLEAN", True),
    "tiny": ("TINYINT", -128),
    "small": ("SMALLINT", 32767),
    "big": ("BIGINT", 2**63 - 1),
    "single": ("FLOAT", 1.5),
    "wide": ("DOUBLE", -2.25e100),
    "money": ("DECIMAL", Decimal("1234567890123456789012345678.0123456789")),
    "text": ("STRING", 'a\t"蜂"\n🐝'),
    "short": ("VARCHAR", "honey"),
    "fixed": ("CHAR", "abc"),
    "bytes": ("BINARY", b"\x00\xff\x80"),
    "on_day": ("DATE", "2024-02-29"),
    "at_time": ("TIMESTAMP", datetime(2024, 5, 20, 23, 59, 59, 123456)),
    "list": ("ARRAY", "[1,null,3]"),
    "pairs": ("MAP", '{"k":7}'),
    "nested": ("STRUCT", '{"name":"a \\"b\\"","scores":[0.5]}'),
}
SELECT_ALL = f"SELECT {', '.join(f'`{name}`' for name in COLUMNS)} FROM all_types"


def connect(server: Server) -> hive.Connection:
    login = {"auth": "CUSTOM", "password": server.password} if server.password else {}
    return hive.connect(server.host, server.port, username="bench", database="market", **login)


def check_reading(server: Server) -> None:
    engine = sqlalchemy.create_engine(server.uri("market"))
    # One row at a time, since pandas makes floats of a column of integers with a NULL.
    values = pandas.read_sql(SELECT_ALL + " WHERE id = 1", engine, coerce_float=False)
    expect(
        f"{server.name}: every type in pandas",
        values.to_dict("records"),
        [{name: value for name, (_, value) in COLUMNS.items()}],
    )
    nulls = pandas.read_sql(SELECT_ALL + " WHERE id = 2", engine)
    expect(f"{server.name}: NULL of every type", nulls.dropna(axis="columns").to_dict("records"), [{"id": 2}])
    revenue = pandas.read_sql("SELECT product, revenue FROM revenue ORDER BY product", engine, coerce_float=False)
    expect(
        f"{server.name}: a view over updated and deleted rows",
        revenue.values.tolist(),
        [["honey", Decimal("14.50")], ["mead", Decimal("22.25")]],
    )
    with connect(server) as connection, connection.cursor() as cursor:
        cursor.execute(SELECT_ALL + " WHERE id = %(id)s", {"id": 1})
        expect(
            f"{server.name}: the types of a result",
            {column[0]: column[1] for column in cursor.description},
            {name: f"{kind}_TYPE" for name, (kind, _) in COLUMNS.items()},
        )
        cursor.execute("SELECT n FROM (SELECT posexplode(split(space(24999), ' ')) AS (n, blank)) numbers")
        expect(f"{server.name}: 25 pages", sorted(n for (n,) in cursor.fetchall()) == list(range(25000)), True)


def check_reflection(server: Server) -> None:
    inspector = sqlalchemy.inspect(sqlalchemy.create_engine(server.uri("market")))
    expect(f"{server.name}: databases", {"default", "market"} <= set(inspector.get_schema_names()), True)
    expect(f"{server.name}: tables", inspector.get_table_names("market"), ["all_types", "revenue", "sales"])
    expect(
        f"{server.name}: columns",
        [(column["name"], str(column["type"])) for column in inspector.get_columns("sales")],
        [("id", "INTEGER"), ("product", "VARCHAR"), ("amount", "DECIMAL"), ("dt", "VARCHAR")],
    )
    expect(f"{server.name}: partition keys", inspector.get_indexes("sales", "market")[0]["column_names"], ["dt"])
    expect(f"{server.name}: a missing table", inspector.has_table("missing", "market"), False)


def check_writing(server: Server) -> None:
    engine = sqlalchemy.create_engine(server.uri("default"))
    frame = pandas.DataFrame({"id": [1, 2], "name": ["it's", "a\\b\n"], "weight": [0.5, 2.0]})
    frame.to_sql("from_pandas", engine, index=False, method="multi")
    back = pandas.read_sql("SELECT * FROM from_pandas ORDER BY id", engine)
    expect(f"{server.name}: to_sql and back", back.to_dict("records"), frame.to_dict("records"))


def check_airflows_statements(server: Server) -> None:
    """Before each query, the HiveServer2Hook of Airflow's Hive provider sets the task's context."""
    with connect(server) as connection, connection.cursor() as cursor:
        cursor.execute("set airflow.ctx.dag_id=shop_nightly")
        cursor.execute("set airflow.ctx.dag_email=")
        cursor.execute("set airflow.ctx.dag_run_id=scheduled__2024-05-21T00:30:00+00:00")
        cursor.execute("SELECT '${hiveconf:airflow.ctx.dag_run_id}', COUNT(*) FROM sales")
        expect(f"{server.name}: Airflow's context", cursor.fetchall(), [("scheduled__2024-05-21T00:30:00+00:00", 3)])


def refusal_of(server: Server) -> str:
    try:
        connect(server).close()
    except TTransportException as refusal:
        return str(refusal)
    return "none"


skep, hiveserver2 = both()
for either in (hiveserver2, skep):
    check_reading(either)
    check_reflection(either)
check_writing(skep)
check_airflows_statements(skep)
expect("Skep: a wrong password is refused", "token" in refusal_of(replace(skep, password="wrong")), True)
