"""A user's glossary: reading it, its SQL against DuckDB, rewording questions and expanding programs."""

import datetime
import re
from pathlib import Path
from random import Random

import duckdb
import pyarrow as pa
import pytest

from executors import Program, ProgramError, Table, interpret
from executors.errors import InputError
from executors.files import read_table, tidy_table
from executors.files.options import Options
from executors.files.reading import read_sheet
from executors.files.tidy import table_in
from executors.sql import DuckDBExecutor
from executors.tables.database import Database, Key
from executors.tables.long.table import LongTable
from nlprog.answering.glossary import Glossary
from tests.engines import agrees
from tests.generated_programs import random_relational_program

DAYS = [datetime.date(2024, 1, 31), datetime.date(2024, 3, 1), None, datetime.date(2023, 12, 31)]
ORDERS = pa.table(
    {
        "id": [1, 2, 3, 4, 5, 6],
        "cust": [1, 1, 2, 9, None, 3],
        "UnitPrice": [2.5, 10.0, 4.0, None, 1.25, 8.0],
        "Quantity": [200, 3, 150, 120, None, 100],
        "Discount": [0.0, 0.5, 0.25, 0.0, 0.0, None],
        "Region": ["North", "South", "West", None, "North", "West"],
        "item": ["Brown Sugar", "tea", "Green tea", "Sugar", None, "jam"],
        "placed": [*DAYS, *DAYS[:2]],
        "due": [*DAYS[1:], *DAYS[:3]],
        "paid": [True, False, None, True, False, True],
    }
)
CUSTOMERS = pa.table({"id": [1, 2, 3, 4], "name": ["Ada", "Bo", None, "Cy"], "credit": [10, None, 30, 5]})
SHOP_TERMS = {
    "keys": {"orders.cust": "customers.id"},
    "columns": {
        "revenue": "UnitPrice * Quantity * (1 - Discount)",
        "limit": "credit * 2",
        "exposure": 'revenue + "limit"',
    },
    "conditions": {
        "big order": "Quantity > 100 AND Region IN ('North', 'South')",
        "risky": "credit < 20 OR name IS NULL",
        "odd": "NOT risky AND (placed >= '2024-01-01' OR item NOT LIKE '%tea')",
    },
}


@pytest.fixture(scope="module")
def orders():
    return read_table(ORDERS)


@pytest.fixture(scope="module")
def shop(orders):
    return Database({"orders": orders, "customers": read_table(CUSTOMERS)}, captions={("orders", "cust"): "buyer"})


@pytest.fixture(scope="module")
def terms(shop):
    return Glossary.of(SHOP_TERMS).applied_to(shop)


@pytest.fixture(scope="module")
def engine():
    with duckdb.connect() as connection:
        connection.register("orders", ORDERS)
        yield connection


def applied(table, **sections):
    return Glossary.of(sections).applied_to(table)


def answer(terms, text):
    """The expanded program's answer, which must be the original's."""
    program = Program.parse(text)
    found = interpret(terms.expanded(program)[0], terms.table)
    assert found == interpret(program, terms.extended)
    return found


@pytest.mark.parametrize(
    "formula", ["UnitPrice * Quantity * (1 - Discount)", "-quantity / 8 + -2", 'ABS(id - "cust") * 1e2', "Quantity"]
)
def test_a_computed_column_holds_what_duckdb_computes(orders, engine, formula):
    expected = [value for (value,) in engine.execute(f"SELECT {formula} FROM orders").fetchall()]
    assert applied(orders, columns={"x": formula}).extended.column("x").values == expected


@pytest.mark.parametrize("form", ["{}", "NOT ({})"])
@pytest.mark.parametrize(
    "condition",
    [
        "Quantity > 100 AND Region IN ('North', 'South')",
        "100 >= Quantity OR Region <> 'West'",
        "Region NOT IN ('North') OR Quantity NOT IN (3, 100)",
        "UnitPrice * Quantity NOT BETWEEN 30 AND 500",
        "id BETWEEN cust AND Quantity - 99",
        "placed < due",
        "placed BETWEEN '2024-01-01' AND DATE '2024-01-31'",
        "placed <> '2024-03-01 00:00:00'",
        "item LIKE '%tea' OR item LIKE 'Br%' OR item LIKE 'jam'",
        "item NOT ILIKE '%SUG%'",
        "Discount IS NULL OR Region IS NOT NULL AND paid",
        "paid = FALSE",
    ],
)
def test_a_condition_passes_the_rows_that_duckdb_does_and_no_is_all_the_others(orders, engine, condition, form):
    sql = form.format(condition)
    terms = applied(orders, conditions={"c": sql})
    passing = tuple(engine.execute(f"SELECT id FROM orders WHERE {sql}").fetchall())
    assert answer(terms, 'equals("c", "yes") | show("id")') == passing
    others = Program.parse('equals("c", "no") | show("id")')
    assert answer(terms, str(others)) == tuple((i,) for i in range(1, 7) if (i,) not in passing)
    assert agrees(DuckDBExecutor()(terms.expanded(others)[0], orders), others, terms.extended)


def test_expanded_programs_give_what_the_originals_do_in_the_interpreter_and_in_duckdb(terms):
    random, run, checked = Random(0), DuckDBExecutor(), 0
    while checked < 100:
        program = random_relational_program(random, terms.extended)
        if re.search(r"show\w*\(\)|er_column", str(program)):
            continue
        try:
            expanded, notes = terms.expanded(program)
        except ProgramError as error:
            assert "is a condition of the glossary" in str(error)
            continue
        if notes:
            assert interpret(expanded, terms.table) == interpret(program, terms.extended), program
            assert agrees(run(expanded, terms.table), expanded, terms.table), expanded
            assert Program.parse(str(expanded)) == expanded
            checked += 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('show(sum("revenue"))', [965]),  # 500 + 15 + 450
        ('show(sum("exposure"))', [555]),  # Ada's limit of 20 is in both of her orders.
        ('argmax("customers.limit") | show("id")', [6]),
        ('show(count_if(differs("big order", "yes")))', [5]),
        ('equals("customers.risky", "yes") | show("id")', [1, 2, 6]),
        ('equals("customers.risky", "no") | show("id")', [3]),  # Orders 4 and 5 have no customer.
        ('differs("customers.risky", "yes") | show("id")', [3, 4, 5]),
        ('equals("big order", "maybe") | show("id")', []),
        ('start("customers") | where(has("orders", equals("big order", "yes"))) | show("id")', [1]),
        ('start("customers") | where(has_no("orders", greater("revenue", 460))) | show("id")', [2, 3, 4]),
        ('where(contains("item", "revenue")) | show("id")', []),
    ],
)
def test_terms_are_expanded_across_keys_and_inside_calls(terms, text, expected):
    assert [value for (value,) in answer(terms, text)] == expected


def test_a_cell_that_is_not_a_date_is_among_the_rows_that_fail():
    table = tidy_table([["name", "opened"], ["a", "May 3, 2001"], ["b", "TBA"], ["c", "2010-12-31"], ["d", ""]])
    terms = applied(table, conditions={"old": "opened < '2005'"})
    assert answer(terms, 'equals("old", "no") | select("name")') == ("b", "c", "d")


def test_whole_rows_have_only_real_columns(terms):
    for shown in ("", '"id", "name", "credit", "limit", "risky"'):
        program, notes = terms.expanded(Program.parse(f'start("customers") | head(1) | show({shown})'))
        assert (interpret(program, terms.table), notes) == (((1, "Ada", 10),), [])


@pytest.mark.parametrize("text", ['group("big order") | show(count())', 'show("odd")', 'count_by("customers.risky")'])
def test_a_condition_cannot_be_shown_or_grouped_by(terms, text):
    with pytest.raises(ProgramError, match="is a condition of the glossary"):
        terms.expanded(Program.parse(text))


def test_each_term_that_is_used_has_one_note(terms):
    program = Program.parse('equals("big order", "yes") | argmax("revenue") | show("revenue")')
    assert terms.expanded(program)[1] == [
        "By the glossary, \"big order\" is Quantity > 100 AND Region IN ('North', 'South').",
        'By the glossary, "revenue" is UnitPrice * Quantity * (1 - Discount).',
    ]


def test_the_table_is_left_as_it_is_and_its_terms_are_kept(orders, shop, terms):
    alone = applied(orders, columns={"double": "2 * Quantity"})
    assert alone.table is orders and alone.extended.is_stand_in and "double" not in orders.by_name
    assert alone is applied(orders, columns={"double": "2 * Quantity"})
    assert terms.table.keys == terms.extended.keys == [Key("orders", ("cust",), "customers", ("id",))]
    assert not shop.keys and not terms.extended.is_stand_in and terms.extended.captions == shop.captions


def test_a_parent_with_two_keys_is_named_by_the_key():
    people, sales = Table(["id", "age"], [[1, 30], [2, 50]]), Table(["buyer", "seller", "n"], [[1, 2, 1]])
    keys = {"sales.buyer": "people.id", "sales.seller": "people.id"}
    database = Database({"sales": sales, "people": people})
    assert answer(applied(database, keys=keys, columns={"gap": "seller.age - buyer.age"}), 'select("gap")') == (20,)
    with pytest.raises(InputError, match="more than one way to people"):
        applied(database, keys=keys, columns={"x": "n * age"})


def test_a_long_table_takes_a_glossary():
    table = table_in(read_sheet(pa.concat_tables([ORDERS] * 1000), Options()), Options(), compact=True)
    terms = applied(
        table,
        columns={"revenue": "UnitPrice * Quantity"},
        conditions={"big": "Quantity > 100 AND Region <> 'West' AND placed >= '2024-01-01' AND item LIKE '%sugar'"},
        synonyms={"the coast": "west", "brown": "Region"},
    )
    assert isinstance(table, LongTable)
    assert answer(terms, 'equals("big", "no") | show(sum("revenue"))') == ((1000 * (30 + 600 + 800),),)
    assert terms.reworded("brown sugar on the coast")[0] == "brown sugar on West"


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Total TAKINGS on the coast", "Total revenue on West"),
        ("list the costs, by territories", "list the unit price, by region"),
        ("the coast guard's cost", "Ada's unit price"),
        ("costly sugary things", "costly sugary things"),
        ("sugar of brown sugar", "discount of brown sugar"),
        ('sugar of "Sugar"', 'discount of "Sugar"'),
        ("unit price per unit", "unit price per quantity"),
        ("client-numbers", "customers id"),
    ],
)
def test_synonyms_are_replaced(shop, question, expected):
    synonyms = {"takings": "revenue", "the coast": "West", "the coast guard": "ada", "cost": "UnitPrice"}
    synonyms |= {"territory": "Region", "sugar": "Discount", "unit": "Quantity", "client number": "customers.id"}
    text, notes = applied(shop, **SHOP_TERMS, synonyms=synonyms).reworded(question)
    assert (text, bool(notes)) == (expected, question != expected)


def test_a_header_is_not_taken_for_the_plural_of_a_synonym():
    terms = applied(Table(["ward", "units"], [["A", 1]]), synonyms={"unit": "ward"})
    assert terms.reworded("units by unit") == ("units by ward", ['By the glossary, "unit" is "ward".'])


@pytest.mark.parametrize(
    ("section", "name", "text", "message"),
    [
        ("columns", "x", "Quantty * 2", "no column 'Quantty'; did you mean 'Quantity'"),
        ("columns", "x", "id + 1", "could be orders.id or customers.id"),
        ("columns", "x", "Quantity * credit", "add a key"),
        ("columns", "quantity", "UnitPrice * 2", "already a column"),
        ("columns", "x", "SUM(Quantity)", "not supported"),
        ("columns", "x", "(SELECT Quantity FROM orders)", "not supported"),
        ("columns", "x", "Quantity; Discount", "one SQL expression"),
        ("columns", "x", "Quantity *", "cannot read it as SQL"),
        ("columns", "x", "Region * 2", "does not fit the text column"),
        ("columns", "x", "Region", "must work out a number"),
        ("columns", "x", "Quantity > 2", "is a condition"),
        ("columns", "x", "1 + 2", "must use a column"),
        ("columns", "x", "Quantity * 1e999", "at most 38 digits"),
        ("columns", "x", "(" * 2000 + "Quantity" + ")" * 2000, "nested"),
        ("columns", "x", "Quantity" + " + 1" * 30, "nested"),
        ("columns", "x", "Quantity" + " " * 6000 + "+ 1", "characters"),
        ("columns", "x", 3, "must be text"),
        ("conditions", "x", "Region = 'north'", "did you mean 'North'"),
        ("conditions", "x", "Region = 'North", "cannot read it as SQL"),
        ("conditions", "x", "Region = NULL", "IS NULL"),
        ("conditions", "x", "Region > 'M'", "only numbers and dates"),
        ("conditions", "x", "Quantity = 'many'", "does not fit the number column"),
        ("conditions", "x", "placed > '1/2/2024'", "write the date"),
        ("conditions", "x", "item LIKE 'a%b'", "LIKE takes"),
        ("conditions", "x", "Quantity", "compare it with a value"),
        ("keys", "customers.id", "orders.cust", "repeats values"),
        ("keys", "orders.item", "customers.id", "holds text"),
        ("keys", "orders", {"cust": "customers.id"}, "in quotes"),
        ("synonyms", "coast", "Wset", "neither a column nor a cell; did you mean 'West'"),
        ("synonyms", "region", "item", "already a column"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_names_its_entry(shop, section, name, text, message):
    with pytest.raises(InputError, match=rf"\[{section}\] entry '{name}': .*{message}"):
        applied(shop, **{section: {name: text}})


def test_terms_that_double_each_other_are_refused_before_they_grow_huge(orders):
    columns = {"c0": "Quantity + 1"} | {f"c{i + 1}": f"c{i} + c{i}" for i in range(50)}
    with pytest.raises(InputError, match="too large"):
        applied(orders, columns=columns)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[columns", "not TOML"),
        (b"\xff\xfe", "not TOML"),
        (b"[colums]", "did you mean 'columns'"),
        (None, "cannot read"),
    ],
)
def test_a_bad_file_is_an_input_error(tmp_path, content, message):
    if content:
        (tmp_path / "terms.toml").write_bytes(content)
    with pytest.raises(InputError, match=message):
        Glossary.of(tmp_path / "terms.toml")


def test_the_glossary_in_the_docs_works(tmp_path, shop):
    page = (Path(__file__).parents[2] / "docs" / "terms.md").read_text(encoding="utf-8")
    (tmp_path / "terms.toml").write_text(page.split("```toml")[1].split("```")[0], encoding="utf-8")
    terms = Glossary.of(tmp_path / "terms.toml").applied_to(shop)
    assert terms.reworded("takings on the coast")[0] == "revenue on West"
    assert answer(terms, 'equals("big order", "yes") | show("customers.name", "revenue")') == (("Ada", 500),)
