"""Makes the day before final, and then proves that each layer agrees with its definition."""

import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

# Airflow hands the values over as variables of the environment, so that the shell never reads them as commands.
ENVIRONMENT = {
    "SKEP_HOME": "{{ var.value.skep_home }}",
    # A run that was triggered without a date has no interval.
    "DAY": "{{ macros.ds_add((dag_run.data_interval_end or dag_run.run_after) | ds, -1) }}",
}

with DAG(
    dag_id="shop_nightly",
    schedule="30 0 * * *",
    start_date=pendulum.datetime(2024, 5, 21, tz="UTC"),
    catchup=False,
    max_active_runs=1,
):
    refresh = BashOperator(
        task_id="refresh",
        bash_command='skep refresh shop.dwd_orders --partition "dt=$DAY" --late --downstream',
        env=ENVIRONMENT,
        append_env=True,
        retries=2,
    )
    reconcile = BashOperator(
        task_id="reconcile",
        bash_command='skep reconcile "shop.*" --partition "dt=$DAY" --html "$SKEP_HOME/logs/shop-$DAY.html"',
        env=ENVIRONMENT,
        append_env=True,
    )
    refresh >> reconcile
