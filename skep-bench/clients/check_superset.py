"""Superset adds each server as a database, lists its tables and runs queries, through the REST API that its pages use."""

import os
import secrets
import subprocess
import sys
from pathlib import Path
from typing import Any

from servers import Server, both, expect

PASSWORD = secrets.token_hex()


class Superset:
    """A new installation in the working directory, whose administrator has logged in."""

    def __init__(self) -> None:
        config = Path("superset_config.py").resolve()
        config.write_text(
            f"SECRET_KEY = {secrets.token_hex()!r}\n"
            "WTF_CSRF_ENABLED = False\n"
            "DB_POLL_INTERVAL_SECONDS = {'hive': 0.2}\n"
        )
        os.environ.update(
            SUPERSET_HOME=str(Path.cwd()), SUPERSET_CONFIG_PATH=str(config), FLASK_APP="superset.app:create_app()"
        )
        subprocess.run(["superset", "db", "upgrade"], check=True, stdout=sys.stderr)

        # Superset reads the variables above when it is imported.
        from superset.app import create_app

        app = create_app()
        with app.app_context():
            security = app.appbuilder.sm
            app.appbuilder.add_permissions(update_perms=True)
            security.sync_role_definitions()
            security.add_user("admin", "Ad", "Min", "admin@example.com", security.find_role("Admin"), PASSWORD)
        self.client = app.test_client()
        login = self.call("security/login", {"username": "admin", "password": PASSWORD, "provider": "db"})
        self.client.environ_base["HTTP_AUTHORIZATION"] = "Bearer " + login["access_token"]

    def call(self, path: str, body: dict[str, Any] | None = None) -> Any:
        response = self.client.open("/api/v1/" + path, method="GET" if body is None else "POST", json=body)
        if response.status_code not in (200, 201):
            raise AssertionError(f"{path}: {response.status} {response.text}")
        return response.json


def check(superset: Superset, server: Server) -> None:
    connection = {"database_name": server.name, "sqlalchemy_uri": server.uri("default")}
    tested = superset.call("database/test_connection/", connection)
    expect(f"{server.name}: the connection test", tested["message"], "OK")
    key = superset.call("database/", connection)["id"]
    database = f"database/{key}/"

    expect(f"{server.name}: schemas", "market" in superset.call(database + "schemas/")["result"], True)
    tables = superset.call(database + "tables/?q=(schema_name:market)")["result"]
    expect(
        f"{server.name}: tables and views",
        [(table["value"], table["type"]) for table in tables],
        [("all_types", "table"), ("revenue", "view"), ("sales", "table")],
    )
    sales = superset.call(database + "table_metadata/?schema=market&name=sales")
    expect(
        f"{server.name}: columns", [column["name"] for column in sales["columns"]], ["id", "product", "amount", "dt"]
    )
    partitions = superset.call(database + "table_metadata/extra/?schema=market&name=sales")["partitions"]
    expect(f"{server.name}: the latest partition", partitions["latest"], {"dt": "2024-05-21"})
    functions = superset.call(database + "function_names/")["function_names"]
    expect(f"{server.name}: functions", {"concat_ws", "count", "row_number"} <= set(functions), True)

    def sql_lab(sql: str) -> list[list[Any]]:
        result = superset.call("sqllab/execute/", {"database_id": key, "schema": "market", "sql": sql})
        return [list(row.values()) for row in result["data"]]

    expect(
        f"{server.name}: a query in SQL Lab",
        sql_lab("SELECT product, SUM(amount) AS revenue FROM sales GROUP BY product ORDER BY product"),
        [["honey", 14.5], ["mead", 22.25]],
    )
    expect(
        f"{server.name}: the table's preview",
        sorted(sql_lab(sales["selectStar"])),
        [[2, "honey", 4, "2024-05-21"], [3, "mead", 22.25, "2024-05-21"]],
    )

    dataset = superset.call("dataset/", {"database": key, "schema": "market", "table_name": "sales"})["id"]
    query = {"columns": ["dt"], "metrics": ["count"], "orderby": [["count", False]], "row_limit": 10}
    chart = superset.call("chart/data", {"datasource": {"id": dataset, "type": "table"}, "queries": [query]})
    expect(
        f"{server.name}: a chart's data",
        chart["result"][0]["data"],
        [{"dt": "2024-05-21", "count": 2}, {"dt": "2024-05-20", "count": 1}],
    )
    # On SQLite, Superset can hold only one dataset of a name.
    superset.client.delete(f"/api/v1/dataset/{dataset}")


def stop_asking_for_catalogs() -> None:
    """Superset 4.1 sends SHOW CATALOGS to Hive as it does to Presto, and Hive 4.0 has no such statement."""
    from superset.db_engine_specs.hive import HiveEngineSpec

    HiveEngineSpec.supports_catalog = False


skep, hiveserver2 = both()
installation = Superset()
check(installation, skep)
stop_asking_for_catalogs()
check(installation, hiveserver2)
