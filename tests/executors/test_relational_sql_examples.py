"""How relational programs read as SQL, and each case on which an engine once disagreed with the interpreter."""

import sqlite3
from contextlib import closing

import pytest

from executors import Program, ProgramError, Table, answer_items, interpret
from executors.files import read_database, tidy_table
from executors.sql import DuckDBExecutor, to_sql
from executors.tables.column import Kind
from executors.tables.database import Database, Key
from tests.engines import agrees, executor

NUMBER, TEXT, DATE = Kind.NUMBER, Kind.TEXT, Kind.DATE
PEOPLE = [[1, "Ann", "N"], [2, "Bo", "S"], [3, "Cy", None]]
ORDERS = [[1, 1, 5, "2024-01-03"], [2, 1, 7, "2024-02-03"], [3, 2, 7, "2025-02-04"], [4, None, 1, None]]


def shop(people=PEOPLE, orders=ORDERS):
    tables = {
        "orders": Table(["id", "buyer", "amount", "placed"], orders, [NUMBER, NUMBER, NUMBER, DATE]),
        "people": Table(["id", "name", "zone"], people, [NUMBER, TEXT, TEXT]),
    }
    return Database(tables, [Key("orders", ("buyer",), "people", ("id",))])


def check(text, table):
    program = Program.parse(text)
    with closing(sqlite3.connect(":memory:")) as connection:
        for run in (DuckDBExecutor(), executor(connection, "sqlite", table)):
            assert agrees(run(program, table), program, table)
    return interpret(program, table)


@pytest.mark.parametrize(
    ("text", "sql"),
    [
        ('sort(down("amount")) | head(2) | show("id")', "SELECT id FROM orders ORDER BY amount DESC LIMIT 2"),
        (
            'show("people.name")',
            "SELECT people.name FROM orders LEFT JOIN people ON orders.buyer = people.id",
        ),
        (
            'where(is_filled("people.id")) | show_distinct("people.name")',
            "SELECT DISTINCT people.name FROM orders JOIN people ON orders.buyer = people.id",
        ),
        (
            'group("buyer") | greater(count(), 1) | sort(down(sum("amount"))) | head(1) | show("buyer")',
            "SELECT buyer FROM orders GROUP BY buyer HAVING COUNT(*) > 1 ORDER BY SUM(amount) DESC, buyer DESC LIMIT 1",
        ),
        (
            'group("buyer") | show(average(count()))',
            "WITH per_group AS (SELECT COUNT(*) AS count FROM orders GROUP BY buyer) SELECT AVG(count) FROM per_group",
        ),
        (
            'start("people") | where(has("orders", greater("amount", 6))) | count()',
            "SELECT COUNT(*) FROM people WHERE id IN (SELECT buyer FROM orders WHERE amount > 6)",
        ),
        (
            'equals("placed", date("2024-00-00")) | where(is_filled("buyer")) | sum("amount")',
            "SELECT SUM(amount) FROM orders WHERE (placed >= '2024-01-01' AND placed < '2025-01-01') "
            "AND buyer IS NOT NULL",
        ),
    ],
)
def test_sql_reads_as_an_analyst_would_write_it_whatever_the_cells(text, sql):
    for database in (shop(), shop([], []), shop(PEOPLE[:2], ORDERS[:3])):
        assert to_sql(Program.parse(text), database).replace('"', "") == sql


def test_sqlite_gets_one_line_with_no_casts_and_no_distinct_that_was_not_asked_for():
    text = (
        'differs("people.name", "a\\nb") | less("placed", date("2025-02-00")) | nth_largest("amount", 2) | select("id")'
    )
    sql = to_sql(Program.parse(text), shop(), "sqlite")
    assert not any(part in sql for part in ("\n", "CAST", "DISTINCT"))
    assert check(text, shop()) == (1,)


def test_a_databases_own_iso_text_needs_no_helper_column():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(
            """CREATE TABLE sales (at DATETIME, n INT); CREATE TABLE shops (name TEXT);
            INSERT INTO sales
            VALUES ('2024-01-01 00:00:00', 1), ('2024-12-31 00:00:00', 2), ('2025-01-01 00:00:00', 4)"""
        )
        program = Program.parse(
            'start("sales") | at_most("at", date("2024-00-00")) | group(year("at")) | show(sum("n"))'
        )
        assert connection.execute(to_sql(program, read_database(connection), "sqlite")).fetchall() == [(3,)]


@pytest.mark.parametrize(
    "text",
    [
        'where(is_filled("zone")) | count()',
        'group("zone") | show("zone", count())',
        'sort("zone") | head(2) | where(is_filled("id")) | show("id")',
        'show(median("id"), max("zone"))',
        'start("orders") | differs("people.zone", "N") | count()',
    ],
)
def test_sqlite_refuses_a_missing_column_wherever_it_stands(text):
    sql = to_sql(Program.parse(text if "start" in text else f'start("people") | {text}'), shop(), "sqlite")
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript("CREATE TABLE people (id, name); CREATE TABLE orders (id, buyer)")
        with pytest.raises(sqlite3.OperationalError, match=r"no such column: people\.zone"):
            connection.execute(sql)


def test_operators_alone_read_across_a_key():
    assert check('equals("people.name", "Ann") | sum("amount")', shop()) == (12,)


def test_a_databases_own_column_has_no_folded_words():
    with pytest.raises(ProgramError, match="use contains"):
        to_sql(Program.parse('equals("people.name", phrase("ann")) | count()'), shop())


def test_whole_numbers_divide_without_truncating():
    assert check('equals("id", 2) | show(divide("amount", "id"))', shop()) == ((3.5,),)


def test_an_order_without_a_buyer_hides_nobody_from_has_no():
    assert check('start("people") | where(has_no("orders")) | select("name")', shop()) == ("Cy",)


def test_children_are_found_by_a_key_of_two_columns():
    tables = {"a": Table(["x", "y"], [[1, 1], [1, 2], [None, 2]]), "b": Table(["x", "y"], [[1, 2], [1, None]])}
    database = Database(tables, [Key("b", ("x", "y"), "a", ("x", "y"))])
    assert check('where(has_no("b")) | show()', database) == ((1, 1), (None, 2))


def test_rows_are_grouped_by_a_figure_that_needs_a_cte_of_its_own():
    assert check('group(overall(median("amount"))) | show(overall(count()), count())', shop()) == ((1, 4),)


def test_a_group_of_all_rows_is_one_row_though_only_a_subquery_aggregates():
    assert check('group() | show(overall(max(sum("amount"))))', shop()) == ((20,),)
    assert check('equals("id", 9) | group() | show(overall(count()))', shop()) == ((1,),)


def test_duckdb_does_not_take_a_parents_column_for_its_childs_in_a_repeated_self_join():
    rows = [["name", "id", "boss", "pay"], ["Ann", 3, 2, 10], ["Bo", 5, 3, 20], ["Cy", 2, 2, 30], ["Di", 7, 5, 40]]
    staff = Database({"people": tidy_table(rows)}, [Key("people", ("boss",), "people", ("id",))])
    text = 'group("boss.name") | show(max("pay"), overall(sum(max("boss.pay"))))'
    assert check(text, staff) == ((20, 60), (40, 60), (30, 60))
    assert "MATERIALIZED" not in to_sql(Program.parse('show("pay", "boss.pay")'), staff)


def test_the_leaders_of_a_run_of_rows_keep_their_neighbours():
    assert check('filled("buyer") | longest_run() | bottom_per("amount", 1) | next() | select("id")', shop()) == (2,)


def test_a_column_is_named_once_though_it_is_compared_with_itself():
    assert check('group("amount") | smaller_column("amount", "amount")', shop()) == ("amount",)


def test_a_date_differs_from_text_that_is_no_date():
    assert check('differs(date_of("placed"), "soon") | count()', shop()) == (4,)


def test_groups_with_the_same_number_are_ordered_by_their_text():
    table = tidy_table([["Length"], ["12.0 km"], ["12 km"], ["3 km"]])
    assert check('group("Length") | select("Length")', table) == ("3 km", "12 km", "12.0 km")


def test_a_sum_of_times_is_a_time_under_select_as_under_show():
    table = tidy_table([["Team", "Lap"], ["Ash", "3:02.5"], ["Ash", "0:49"]])
    for output in ("select", "show"):
        assert answer_items(check(f'group("Team") | {output}(sum("Lap"))', table)) == ["3:51.5"]


def test_a_total_row_can_meet_a_condition():
    table = tidy_table([["Shop", "Staff"], ["Ash", 3], ["Elm", 4], ["Total", 7]])
    assert check('total_row() | where(greater("Staff", 5)) | count()', table) == (1,)


def test_many_selections_in_a_row_do_not_double_the_text_each_time():
    text = 'top("amount", 3) | ' * 30 + "show(count())"
    assert len(to_sql(Program.parse(text), shop())) < 10_000
    assert interpret(Program.parse(text), shop()) == ((3,),)


@pytest.mark.parametrize(
    ("earliest", "between", "latest"),
    [
        ("May 3, 2001", "2002-01-01", "April 9, 2003"),
        ("2001/05/03", "2002/01/01", "2003/04/09"),
        ("2001-05-03 09:00", "2003-04-09T08:00", "2003-04-09 10:30"),
        ("2001-05-03 00:00:00", "2002-01-01 08:00:00", "2003-04-09 00:00:00"),
    ],
)
def test_the_earliest_and_latest_dates_print_as_their_cells_do(earliest, between, latest):
    table = tidy_table([["n", "at"], [1, between], [2, latest], [3, ""], [4, earliest]])
    (first,), _, (last,), _ = check('sort("at") | show("at")', table)
    assert check('show(min("at"), max("at"))', table) == ((first, last),)
