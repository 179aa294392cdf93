"""Airflow runs the shop's nightly DAG, which must bring three late orders into the day before."""

import json
import os
import subprocess
import sys
import time
from decimal import Decimal
from pathlib import Path

from servers import expect, skep

SHOP = Path(__file__).resolve().parents[2] / "examples/shop"
HOME = Path(os.environ["SKEP_HOME"])
PATIENCE_SECONDS = 300

# The orders of 20 May, worked out as orders.sql makes them, and those of late.sql.
ON_TIME = [5 + Decimal(n * 37 % 4000) / 100 for n in range(1, 5001) if n * 26 + n * 41 % 60 < 24 * 3600]
LATE = [Decimal("120.00"), Decimal("480.00"), Decimal("35.50")]


def values(query: str) -> list[Decimal]:
    return [Decimal(cell) for cell in skep("sql", "--format", "tsv", "--no-header", "-e", query).split()]


def await_rows(query: str, wanted: int) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while values(query) != [wanted]:
        if time.monotonic() > deadline:
            raise AssertionError(f"{query} has not reached {wanted} in {PATIENCE_SECONDS} s")
        time.sleep(2)


def run_script(name: str) -> None:
    skep("sql", "--var", "shop=shop", "-f", str(SHOP / name))


def airflow(*arguments: str) -> str:
    result = subprocess.run(["airflow", *arguments], stdout=subprocess.PIPE, text=True)
    print(result.stdout, file=sys.stderr)
    result.check_returncode()
    return result.stdout


REVENUE = "SELECT revenue FROM shop.ads_revenue WHERE dt = '2024-05-20'"

run_script("shop.sql")
run_script("orders.sql")
# Once a window of the 21st has closed, the stream drops what comes for the 20th.
await_rows("SELECT COUNT(DISTINCT dt) FROM shop.ads_revenue", 2)
run_script("late.sql")
await_rows("SELECT COUNT(*) FROM shop.dwd_orders", 5000 + len(LATE))
expect("the day lacks its late orders", values(REVENUE)[0] <= sum(ON_TIME), True)

os.environ.update(
    AIRFLOW_HOME=str(Path.cwd()),
    AIRFLOW__CORE__DAGS_FOLDER=str(SHOP),
    AIRFLOW__CORE__LOAD_EXAMPLES="false",
    AIRFLOW_VAR_SKEP_HOME=str(HOME),
)
airflow("db", "migrate")
airflow("dags", "test", "shop_nightly", "2024-05-21T00:30:00+00:00")
tasks = airflow("tasks", "states-for-dag-run", "shop_nightly", "2024-05-21T00:30:00+00:00", "--output", "json")

expect(
    "the tasks",
    {task["task_id"]: task["state"] for task in json.loads(tasks.splitlines()[-1])},
    {"refresh": "success", "reconcile": "success"},
)
expect("the day's revenue", values(REVENUE), [sum(ON_TIME + LATE)])
expect(
    "the day's orders",
    values("SELECT SUM(orders) FROM shop.dws_sales WHERE dt = '2024-05-20'"),
    [len(ON_TIME + LATE)],
)
expect("the report", "dws_sales" in (HOME / "logs/shop-2024-05-20.html").read_text(), True)
