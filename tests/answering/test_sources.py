"""Whole databases and lone tables, with programs run where the data is."""

import os
import sqlite3
import sys
import traceback
import uuid
from contextlib import closing, contextmanager
from urllib.parse import quote, urlencode

import duckdb
import psycopg
import pytest

from executors import Program, interpret
from executors.errors import InputError
from executors.files import engines
from executors.files.formats import postgres
from executors.files.options import Options
from executors.files.reading import connected
from executors.sql.export import save_database
from executors.tables.database import Database
from executors.values.printing import answer_items
from nlprog.answering.loaded_table import LoadedTable
from nlprog.cli import CommandLine

SHOP = """
CREATE TABLE people (id INT PRIMARY KEY, name TEXT, region TEXT);
CREATE TABLE orders (
    id INT PRIMARY KEY, buyer INT REFERENCES people (id), amount DECIMAL(8, 2), day DATE, placed TIMESTAMP, weight TEXT
);
INSERT INTO people VALUES (1, 'Ann', 'North'), (2, 'Bo', 'South'), (3, 'Cy', 'North');
INSERT INTO orders VALUES
    (1, 1, 0.10, '2023-07-03', '2023-07-03 09:30:00', '2 kg'),
    (2, 1, 0.20, '2024-07-06', '2024-07-06 18:00:00', '900 g'),
    (3, 2, 7.25, '2024-01-07', '2024-01-07 00:00:00', '1 kg'),
    (4, NULL, NULL, NULL, NULL, NULL);
"""
# 3 July 2023 was a Monday, 6 July 2024 a Saturday and 7 January 2024 a Sunday.
ON_ORDERS = {
    'less("amount", 1) | sum("amount")': ["0.3"],
    'argmax("day") | select("id")': ["2"],
    'sort(down("amount")) | head(2) | show("id", "day")': [["3", "2024-01-07"], ["2", "2024-07-06"]],
    'equals(weekday("day"), "Monday") | select("id")': ["1"],
    'at_least(weekday("placed"), 6) | count()': ["2"],
    'where(one_of(weekday("day"), "Saturday", "Sunday")) | count()': ["2"],
    'differs(weekday("placed"), "Sunday") | count()': ["3"],
    'greater(hours_between(date_of("placed"), "placed"), 9.25) | count()': ["2"],
    'less(hours_between(date_of("placed"), "placed"), 9.5) | select("id")': ["3"],
    'equals("day", date("0000-07-00")) | count()': ["2"],
    'equals("placed", date("0000-07-06")) | select("id")': ["2"],
    'less("placed", date("0000-07-00")) | select("id")': ["3"],
    'at_least("day", date("0000-07-04")) | select("id")': ["2"],
    'group("buyer") | count()': ["3"],
    'group("buyer") | greater(count(), 1) | count()': ["1"],
    'group(year("day")) | greater(sum("amount"), 5) | whether("yes", "no")': ["yes"],
    'group("buyer") | greater(count(), 2) | whether("yes", "no")': ["no"],
}
ON_SHOP = {
    'start("orders") | equals("people.region", "North") | show(sum("amount"), count())': [["0.3", "2"]],
    'start("people") | where(has_no("orders")) | select("name")': ["Cy"],
    'start("orders") | group("people.name") | argmax(count()) | show("people.name")': ["Ann"],
} | {f'start("orders") | {text}': answer for text, answer in ON_ORDERS.items()}
PASSWORD = "hunter2secret"


def postgres_settings():
    address = os.environ.get("NLPROG_TEST_POSTGRES")
    if not address:
        pytest.skip("needs a PostgreSQL server; set NLPROG_TEST_POSTGRES to its connection string")
    return psycopg.conninfo.conninfo_to_dict(address)


@contextmanager
def postgres_schemas(*scripts):
    """Gives the URL of a search path with a new schema for each script."""
    names = [f"test_{uuid.uuid4().hex}" for _ in scripts]
    settings = {"password": PASSWORD} | postgres_settings()
    with psycopg.connect(**settings, autocommit=True) as connection:
        try:
            for name, script in zip(names, scripts, strict=True):
                connection.execute(f"CREATE SCHEMA {name}; SET search_path = {name}; {script}")
            settings["options"] = f"-csearch_path={','.join(names)}"
            yield f"postgresql:///?{urlencode(settings, quote_via=quote)}"
        finally:
            connection.execute(f"DROP SCHEMA IF EXISTS {', '.join(names)} CASCADE")


@contextmanager
def database_of(dialect, script, folder):
    if dialect == "postgres":
        with postgres_schemas(script) as url:
            yield url
        return
    path = folder / f"shop.{dialect}"
    with closing((sqlite3 if dialect == "sqlite" else duckdb).connect(path)) as connection:
        (connection.executescript if dialect == "sqlite" else connection.execute)(script)
    yield path


@pytest.fixture(scope="module", params=["sqlite", "duckdb", "postgres"])
def dialect(request):
    return request.param


@pytest.fixture(scope="module")
def shop(dialect, tmp_path_factory):
    with database_of(dialect, SHOP, tmp_path_factory.mktemp(dialect)) as origin:
        yield origin


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "customers.csv").write_text("id,name\n1,Ann\n2,Bo\n")
    (tmp_path / "orders.csv").write_text('id,customer_id,units,paid\n1,1,3,"$1,200"\n2,1,4,$5\n3,2,9,$7\n')
    return tmp_path


def outcome(loaded, text, table=None):
    """The answer, and the SQL that must run before the program's."""
    program, table = Program.parse(text), table or loaded.readings[0]
    return answer_items(loaded.source.run(program, table)), loaded.source.source_sql(program, table)


def test_programs_run_in_the_engine_of_a_whole_database(shop, dialect):
    loaded = LoadedTable(shop)
    assert loaded.source.dialect == dialect
    assert list(map(str, loaded.readings[0].keys)) == ["orders.buyer = people.id"]
    assert {text: outcome(loaded, text) for text in ON_SHOP} == {text: (rows, "") for text, rows in ON_SHOP.items()}


def test_a_named_table_stands_alone_under_its_own_name(shop):
    loaded = LoadedTable(shop, Options("orders"))
    alone = Database.of(loaded.readings[0])
    assert alone.captions == {("data", ""): "orders"}
    assert {text: outcome(loaded, text) for text in ON_ORDERS} == {text: (rows, "") for text, rows in ON_ORDERS.items()}
    assert outcome(loaded, 'start("data") | show(count())', alone) == (["4"], "")


def test_a_relation_from_an_engine_has_the_interpreters_headers(shop):
    loaded, program = LoadedTable(shop), Program.parse('start("people") | group("region") | show("region", count())')
    result, expected = loaded.source.run(program, loaded.readings[0]), interpret(program, loaded.readings[0])
    assert (result, result.headers) == (expected, expected.headers)


def test_untidy_text_is_left_to_the_interpreter(shop):
    assert outcome(LoadedTable(shop), 'start("orders") | argmin("weight") | select("id")') == (["2"], None)


def test_an_engine_that_reads_cells_in_another_way_is_not_believed():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(
            "CREATE TABLE t (n TEXT, tag TEXT COLLATE NOCASE); INSERT INTO t VALUES ('9', 'ab'), ('10', 'AB')"
        )
        loaded = LoadedTable(connection)
        assert outcome(loaded, 'max("n")') == (["10"], None)
        assert outcome(loaded, 'equals("tag", "ab") | count()') == (["1"], None)
    assert outcome(loaded, "count()") == (["2"], None)


def test_the_engine_settles_a_tie_at_a_limit(tmp_path):
    script = """CREATE TABLE t (name TEXT, score INT); CREATE INDEX best ON t (score);
        INSERT INTO t VALUES ('Ann', 5), ('Bo', 5), ('Cy', 1)"""
    with database_of("sqlite", script, tmp_path) as path, closing(sqlite3.connect(path)) as connection:
        loaded = LoadedTable(path)
        for text in ('sort(down("score")) | head(1) | show("name")', 'sort(down("score")) | head(1) | select("name")'):
            [(name,)] = connection.execute(loaded.source.sql(Program.parse(text), loaded.readings[0]))
            assert outcome(loaded, text) == ([name], "")


def test_the_engine_refuses_to_write(shop):
    with pytest.raises(InputError, match=r"read.?only"), connected(shop, Options()) as connection:
        engines.fetch(connection, "DELETE FROM orders", 1)


@pytest.mark.parametrize("connect", [sqlite3.connect, duckdb.connect])
def test_a_users_connection_is_read_only_for_the_query_and_keeps_its_transaction(connect):
    with closing(connect(":memory:")) as connection:
        connection.execute("CREATE TABLE t AS SELECT 1 AS n")
        with pytest.raises(InputError, match=r"read.?only"):
            engines.fetch(connection, "CREATE TABLE u (n INT)", 1)
        connection.execute("BEGIN")
        connection.execute("INSERT INTO t VALUES (2)")
        assert outcome(LoadedTable(connection), 'sum("n")')[0] == ["3"]
        connection.execute("INSERT INTO t VALUES (3)")
        connection.execute("COMMIT")
        assert connection.execute("SELECT COUNT(*) FROM t").fetchall() == [(3,)]


def test_a_slow_query_is_stopped(shop, monkeypatch):
    loaded = LoadedTable(shop)
    endless = "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT COUNT(*) FROM r"
    monkeypatch.setattr(loaded.source, "sql", lambda *_: endless)
    monkeypatch.setattr(engines, "SECONDS", 0.1)
    monkeypatch.setattr(postgres, "STATEMENT_SECONDS", 0.1)
    with pytest.raises(InputError, match=r"took more than 0\.1 s"):
        outcome(loaded, "count()")


def test_the_printed_sql_runs_on_a_saved_copy_of_a_database(shop, dialect, tmp_path):
    loaded, program = LoadedTable(shop), Program.parse('start("orders") | argmax("weight") | select("people.name")')
    save_database(loaded.readings[0], tmp_path / "copy.db", dialect, loaded.source.name)
    with closing((sqlite3 if dialect == "sqlite" else duckdb).connect(tmp_path / "copy.db")) as connection:
        assert connection.execute(loaded.source.sql(program, loaded.readings[0])).fetchall() == [("Ann",)]


@pytest.mark.parametrize("name", [None, "sales.orders"])
def test_a_table_of_another_schema_is_read_where_it_is(name, tmp_path):
    script = "CREATE SCHEMA sales; CREATE TABLE sales.orders AS SELECT 5 AS n; CREATE TABLE orders AS SELECT 1 AS n"
    with database_of("duckdb", script, tmp_path) as path:
        loaded, text = LoadedTable(path, Options(name)), 'sum("n")' if name else 'start("sales.orders") | sum("n")'
    assert outcome(loaded, text) == (["5"], "")
    save_database(loaded.readings[0], tmp_path / "copy.db", "duckdb", loaded.source.name)
    with duckdb.connect(tmp_path / "copy.db") as copy:
        assert copy.execute(loaded.source.sql(Program.parse(text), loaded.readings[0])).fetchall() == [(5,)]


@pytest.mark.parametrize(("column", "total", "converts"), [("units", 7, False), ("paid", 1205, True)])
def test_source_sql_defines_a_folders_tables_over_its_files(folder, column, total, converts):
    loaded, text = LoadedTable(folder), f'start("orders") | equals("customers.name", "Ann") | show(sum("{column}"))'
    answer, loading = outcome(loaded, text)
    assert answer == [str(total)] and ("all_varchar" in loading) == converts
    sql = loaded.source.sql(Program.parse(text), loaded.readings[0])
    assert duckdb.connect().execute(loading).execute(sql).fetchall() == [(total,)]


def test_a_lone_file_is_called_data(folder):
    loaded = LoadedTable(str(folder / "orders.csv"))
    loading = f"CREATE TABLE data AS SELECT * FROM read_csv('{folder / 'orders.csv'}')"
    assert outcome(loaded, 'sum("units")') == (["16"], loading)
    assert outcome(loaded, 'start("data") | show(max("units"))', Database.of(loaded.readings[0])) == (["9"], loading)


def test_a_file_is_captioned_with_its_name(folder):
    (folder / "customers.csv").rename(folder / "TeamMembers_2024.csv")
    for loaded in (LoadedTable(folder / "TeamMembers_2024.csv"), LoadedTable(folder, Options("TeamMembers_2024"))):
        assert Database.of(loaded.readings[0]).captions == {("data", ""): "team members"}


def test_a_question_is_respelled_for_every_table_and_order_of_dates(folder):
    (folder / "trips.csv").write_text("day,length\n01/02/2024,12 km\n03/04/2024,3 km\n")
    loaded = LoadedTable(folder)
    assert loaded.versions("over 500 m on 01/02/2024") == [
        ("over 0.5 on 2024-02-01", loaded.readings[0]),
        ("over 0.5 on 2024-01-02", loaded.readings[1]),
    ]


def test_describe_lists_columns_and_keys(folder):
    (folder / "trips.csv").write_text("length\n" + "".join(f"{n} km\n" for n in range(1, 9)))
    (folder / "rooms.csv").write_text("beds\n1\n2\n4\nsee note 4\n")
    lines = [" ".join(line.split()) for line in LoadedTable(folder).describe().splitlines()]
    wanted = ["customers (2 rows)", 'name text "Ann", "Bo"', "length number (km) 1 km, and 7 other values"]
    wanted.append("beds text or number (1 without one) 1, 2, 4, see note 4")
    assert {*wanted, "orders.customer_id = customers.id"} <= set(lines)


def test_postgres_reads_the_search_path_with_its_own_types():
    first = """CREATE TABLE t (code CHAR(4), ok BOOLEAN, at TIMESTAMPTZ, id UUID, rate REAL);
        INSERT INTO t VALUES ('ab', true, '2024-03-02 10:00', gen_random_uuid(), 0.5), ('c', false, NULL, NULL, 2);
        CREATE TABLE leases (ends DATE); INSERT INTO leases VALUES ('infinity')"""
    with postgres_schemas(first, "CREATE TABLE t AS SELECT 7 AS n") as url:
        loaded = LoadedTable(url)
        leases, own, hidden = loaded.readings[0].tables
        assert (leases, own) == ("leases", "t")
        text = 'start("t") | equals("ok", "true") | show("code", "at", hour("at"), "rate")'
        assert outcome(loaded, text) == ([["ab", "2024-03-02 10:00:00", "10", "0.5"]], "")
        assert outcome(loaded, f'start("{hidden}") | sum("n")') == (["7"], "")
        assert outcome(loaded, 'start("leases") | select("ends")')[0] == ["infinity"]
        assert PASSWORD not in f"{loaded!r} {loaded.source!r} {loaded.describe()}"


def test_postgres_is_measured_before_anything_is_fetched(monkeypatch):
    monkeypatch.setattr("executors.files.database.MAX_DATABASE_CELLS", 30)
    monkeypatch.delattr(postgres.Postgres, "read")
    with postgres_schemas(SHOP) as url, pytest.raises(InputError, match=r"table 'people'.* more than 30 cells"):
        LoadedTable(url)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://ann:{password}@/lost?{server}", '^postgresql:///lost: .*"lost" does not exist'),
        ("postgres:///lost?password={password}&{server}", '^postgres:///lost: .*"lost" does not exist'),
        ("postgresql://ann:x@{password}@/lost?{server}", "percent-encoded"),
        ("postgresql://ann:x/{password}@/lost?{server}", "percent-encoded"),
        ("postgresql://ann:{password}%zz@/lost?{server}", "percent-encoded"),
        ("postgresql://ann:{password}/lost?{server}", "percent-encoded"),
        ("postgresql:///lost?{server}&password=x&{password}", "percent-encoded"),
        ("mysql://ann:{password}@/lost", "starts with postgresql://"),
        ("dbname=lost password={password}", "no such table"),
    ],
)
def test_no_error_shows_the_password(url, cause):
    url = url.format(password=PASSWORD, server=urlencode(postgres_settings() | {"dbname": "lost"}, quote_via=quote))
    with pytest.raises(InputError, match=cause) as caught:
        LoadedTable(url)
    assert PASSWORD not in "".join(traceback.format_exception(caught.value))


def test_connecting_has_a_time_limit(monkeypatch):
    def connect(connect_timeout, **_):
        raise psycopg.OperationalError(f"gave up after {connect_timeout} s")

    monkeypatch.setattr(psycopg, "connect", connect)
    with pytest.raises(InputError, match="gave up after 10 s"):
        LoadedTable("postgresql:///shop")


def test_a_missing_driver_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(InputError, match=r"nlprog\[postgres\]"):
        LoadedTable("postgresql:///shop")


def test_the_command_line_leaves_a_url_as_it_is():
    line = CommandLine("ask", None)
    line.add_table()
    assert line.parse_args(["postgresql:///shop"]).table == "postgresql:///shop"
