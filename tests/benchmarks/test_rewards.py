"""On demand: python -m pytest -s tests/benchmarks/test_rewards.py"""

import time
from random import Random

import duckdb
import psutil

from executors.scoring import score_sql_batch
from executors.sql.duck import load, pack, quoted
from executors.sql.sandbox import Sandbox
from executors.sql.schema import plain_fields
from nlprog.data.catalog import open_dataset

TEMPLATES = (
    "SELECT {a} FROM data WHERE {b} = (SELECT MAX({b}) FROM data)",
    "SELECT COUNT(*) FROM data WHERE {a} IS NOT NULL",
    "SELECT {a}, COUNT(*) FROM data GROUP BY 1",
    "SELECT {a}, {b} FROM data ORDER BY 2 DESC, 1 LIMIT 3",
)
BATCH = 256


def cpu_seconds():
    children = [sum(child.cpu_times()[:2]) for child in psutil.Process().children()]
    return time.process_time() + sum(children) + sum(psutil.Process().cpu_times()[2:4])


def test_batched_rewards_against_a_bare_connection(benchmark_file):
    """The bare connection has every table loaded, runs each query and fetches its rows. It scores nothing."""
    examples = open_dataset("wtq", benchmark_file("WikiTableQuestions.zip")).load("dev")
    tables, random = list(dict.fromkeys(example.table for example in examples)), Random(0)
    bare, jobs = duckdb.connect(config={"threads": 1}), []
    for number, table in enumerate(tables):
        load(bare, pack(plain_fields(table)))
        bare.execute(f"ALTER TABLE data RENAME TO data{number}")
        for template in TEMPLATES * 4:
            a, b = (quoted(random.choice(table.columns).name) for _ in range(2))
            sql = template.format(a=a, b=b)
            direct = sql.replace("FROM data", f"FROM data{number}")
            jobs.append((sql, table, [list(row) for row in bare.execute(direct).fetchall()], direct))

    for order in ("table by table", "shuffled"):
        sandbox = Sandbox()
        score_sql_batch(["SELECT 1"], tables[:1], [1], sandbox)
        for visit in ("first", "later"):
            ours = theirs = 0.0
            for start in range(0, len(jobs), BATCH):
                queries, on, answers, direct = zip(*jobs[start : start + BATCH], strict=True)
                started = cpu_seconds()
                scores = score_sql_batch(queries, on, answers, sandbox)
                ours, started = ours + cpu_seconds() - started, time.process_time()
                for sql in direct:
                    bare.execute(sql).fetchall()
                theirs += time.process_time() - started
                assert all(score.reward == 1 for score in scores)
            rates = f"{len(jobs) / ours:,.0f} against {len(jobs) / theirs:,.0f} per CPU-second"
            print(
                f"\n{len(jobs):,} queries on {len(tables)} tables, {order}, {visit} visit: {rates}, {theirs / ours:.0%}"
            )
        random.shuffle(jobs)
