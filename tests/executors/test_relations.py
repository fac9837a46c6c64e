import datetime
import json
from pathlib import Path

import pytest

from executors import Program, ProgramError, answer_items, interpret
from executors.files import read_table, tidy_table
from executors.language.clauses import SIGNATURES
from executors.language.expression import FUNCTIONS, Call, walk
from executors.language.wording import in_words, relative_dates
from executors.tables.database import Database, Key

_, *BLOCKS = Path(__file__).with_name("relations.txt").read_text("utf-8").strip().split("\n\n")
EXAMPLES = [block.splitlines() for block in BLOCKS]
CUSTOMERS = [
    ["id", "name", "region", "credit", "sponsor"],
    [1, "Ann", "North", 10, None],
    [2, "Bo", "South", 20, 1],
    [3, "Cy", None, 5, 1],
]
ORDERS = [
    ["id", "customer", "amount", "placed", "sent"],
    [1, 1, 5, "2024-01-03 09:00", "2024-01-05 12:00"],
    [2, 1, 7, "2024-02-03 10:00", "2024-02-03 10:30"],
    [3, 2, 7, "2025-04-06 23:00", "2025-04-07 01:00"],
    [4, None, 1, None, None],
]
LINES = [["order", "item", "units", "price"], [1, "tea", 1, 0.3], [1, "jam", 3, 0.2], [3, "tea", 5, 0.1]]


@pytest.fixture(scope="module")
def shop():
    tables = {"customers": tidy_table(CUSTOMERS), "orders": tidy_table(ORDERS), "lines": tidy_table(LINES)}
    links = [("customers", "sponsor", "customers"), ("orders", "customer", "customers"), ("lines", "order", "orders")]
    return Database(tables, [Key(child, (column,), parent, ("id",)) for child, column, parent in links])


def run(text, database):
    return interpret(Program.parse(text), database)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example[0])
def test_a_program_gives_its_rows_and_words_and_prints_as_written(example, shop):
    text, rows, *words = example
    assert list(map(list, run(text, shop))) == json.loads(rows)
    assert str(Program.parse(text)) == text
    assert words in ([], [in_words(Program.parse(text))])


def test_every_clause_and_function_has_an_example_that_can_be_put_in_words():
    programs = [Program.parse(example[0]) for example in EXAMPLES]
    steps = [step for program in programs for step in program.steps]
    calls = [inner for step in steps for each in step.arguments for inner in walk(each) if isinstance(inner, Call)]
    assert {each.name for each in (*steps, *calls)} >= {*SIGNATURES, *FUNCTIONS}
    assert [words for words in map(in_words, programs) if "{" in words or "_of" in words] == []


def test_the_manual_s_example_prints_what_it_says(capsys):
    code = (
        (Path(__file__).parents[2] / "docs" / "relations.md").read_text("utf-8").split("```python\n")[1].split("```")[0]
    )
    exec(code, {})
    assert capsys.readouterr().out == code.rpartition("# ")[2]


def test_a_limit_remembers_the_rows_that_tie_with_its_last(shop):
    relation = run('start("orders") | sort(down("amount")) | head(1) | show("id")', shop)
    assert (relation, relation.spare, relation.headers) == (((2,),), ((3,),), ("id",))
    assert run('start("orders") | sort(down("amount")) | show("id")', shop).ranks == (0, 0, 2, 3)


@pytest.mark.parametrize(
    ("ago", "ids", "note"),
    [
        ('ago(3, "day")', [3], "3 days ago is April 6, 2025"),
        ('ago(0, "week")', [], "the start of this week is April 7, 2025"),
        ('ago(14, "month")', [2, 3], "14 months ago is February 2024"),
        ('ago(0, "quarter")', [3], "the start of this quarter is April 2025"),
        ('ago(1, "year")', [1, 2, 3], "last year is 2024"),
        ('ago(1, "day")', [], "yesterday is April 8, 2025"),
        ('ago(1, "quarter")', [3], "the start of last quarter is January 2025"),
        ('ago(2, "week")', [3], "2 weeks before the start of this week is March 24, 2025"),
        ('ago(-1, "month")', [], "next month is May 2025"),
    ],
)
def test_a_relative_date_counts_from_today_and_a_note_spells_it_out(ago, ids, note, shop, monkeypatch):
    for module in ("values.relative", "language.wording"):
        monkeypatch.setattr(f"executors.{module}.today", lambda: datetime.date(2025, 4, 9))
    text = f'start("orders") | at_least("placed", {ago}) | select("id")'
    assert list(run(text, shop)) == ids
    assert str(Program.parse(text)) == text
    assert relative_dates(Program.parse(text)) == [f"Today is 2025-04-09, so {note}."]


@pytest.mark.parametrize(
    "ending",
    [
        'show(sum("customers.credit"))',
        'sum("customers.credit")',
        'show(average(times("customers.credit", 2)))',
        'sort("amount") | show(median("customers.credit"))',
        'group("customers.region") | show(sum("customers.credit"))',
        'sum_by("customers.region", "customers.credit")',
        'show(correlation("customers.credit", "customers.id"))',
        'show(correlation("customers.credit", "amount"))',
        'show(correlation("amount", "customers.credit"))',
        'show(sum(plus("amount", "customers.credit")))',
        'sum(minus("customers.credit", "amount"))',
        'show(sum(times(plus("amount", "customers.credit"), 2)))',
        'show(sum(only(plus("amount", "customers.credit"), less("id", 3))))',
        'equals("id", 3) | share("customers.credit")',
    ],
)
def test_a_sum_that_a_join_would_multiply_is_refused(ending, shop):
    with pytest.raises(ProgramError, match=r"the join repeats .*per_row"):
        run(f'start("orders") | {ending}', shop)


@pytest.mark.parametrize(
    ("ending", "total"),
    [
        ('show(sum(plus("amount", per_row("customers.credit"))))', (5 + 10) + (7 + 10) + (7 + 20)),
        ('greater("id", 1) | show(sum(plus("amount", "customers.credit")))', (7 + 10) + (7 + 20)),
        ('show(sum(times("customers.credit", minus(8, "amount"))))', 10 * 3 + 10 * 1 + 20 * 1),
        ('show(sum(times("amount", minus("customers.credit", "id"))))', 5 * 9 + 7 * 8 + 7 * 17),
    ],
)
def test_a_parent_s_column_is_added_where_nothing_is_multiplied_unasked(ending, total, shop):
    assert run(f'start("orders") | {ending}', shop) == ((total,),)


@pytest.mark.parametrize("name", ["divide", "percent_of", "percent_change"])
def test_a_quotient_too_large_for_a_float_is_refused(name):
    sides = '"tiny", "huge"' if name == "percent_change" else '"huge", "tiny"'
    with pytest.raises(ProgramError, match="too large"):
        run(f"show({name}({sides}))", read_table([{"huge": 1e300, "tiny": 1e-300}]))


def test_zero_divided_by_a_negative_number_prints_without_a_sign(shop):
    assert answer_items(run("head(1) | show(divide(0, -3))", shop)) == ["0"]


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("head(1)", "first row"),
        ("tail(1)", "last row"),
        ("head(3)", "first 3 rows"),
        ('top("credit", 1)', "row with the highest credit"),
        ('bottom_per("credit", 1, "region")', "row with the lowest credit for each region"),
        ('top_per("credit", 2)', "2 rows with the highest credit"),
    ],
)
def test_one_row_is_worded_in_the_singular(step, words):
    assert in_words(Program.parse(f'{step} | show("name")')) == f"Keep the {words}, then give name."


def test_a_key_whose_parent_repeats_is_dropped_with_a_note(shop):
    database = Database(shop.tables, [Key("customers", ("id",), "orders", ("customer",))])
    assert database.keys == []
    assert database.notes == ("customers.id = orders.customer is not used to join: orders repeats those values.",)
    with pytest.raises(ProgramError, match="no column"):
        run('show("orders.amount")', database)


def test_two_keys_to_one_table_are_named_by_their_columns(shop):
    gifts = tidy_table([["giver", "taker"], [1, 2], [3, 2]])
    keys = [Key("gifts", (column,), "customers", ("id",)) for column in ("giver", "taker")]
    database = Database({**shop.tables, "gifts": gifts}, keys)
    assert run('start("gifts") | show("giver.name", "taker.name")', database) == (("Ann", "Bo"), ("Cy", "Bo"))
    assert run('where(has("gifts.taker")) | show("name")', database) == (("Bo",),)
    with pytest.raises(ProgramError, match=r"gifts\.giver, gifts\.taker"):
        run('where(has("gifts")) | show()', database)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('start("staff") | show()', "there is no table 'staff'; there are customers, orders, lines"),
        ('head(1) | start("orders") | show()', "start can only be the first step"),
        ('show("orders.amount")', "no column 'orders.amount'"),
        ('group("region")', "exactly one output"),
        ('group("region") | show("name")', "'name' has no one value in a group"),
        ('show("name", count())', "'name' has no one value in a group"),
        ("greater(count(), 1) | show()", "needs groups"),
        ("group() | show()", "show needs a column"),
        ('show(sum("name"))', "does not fit the text column"),
        ('show(year("credit"))', "does not fit the number column"),
        ('show(root("credit"))', "unknown function 'root'"),
        ('show(plus("credit"))', "plus takes 2 argument"),
        ('where("name") | show()', "where cannot take"),
        ('show(is_empty("name"))', "show cannot take"),
        ('show(down("credit"))', "down goes only directly inside sort"),
        ('show(percentile("credit", 101))', "from 0 to 100"),
        ('show(overall("credit"))', "overall takes an aggregate"),
        ('greater("credit", average("credit")) | show()', r"where\(compare"),
        ('where(compare("credit", "<>", "id")) | show()', "compare takes one of"),
        ('where(compare("credit", "<", "name")) | show()', "cannot compare number credit with text name"),
        ('where(one_of("credit", 5, "ten")) | show()', "does not fit the number column"),
        ('where(contains("credit", "1")) | show()', "holds numbers"),
        ('where(has("lines")) | show()', "not one way to rows that belong to customers"),
        ('group("region") | where(has("orders")) | show()', "before any grouping"),
        ('top_per("credit", 0) | show()', "top_per cannot take 0"),
        ('start("orders") | less("placed", ago(1, "moon")) | show()', "ago takes a whole number"),
    ],
)
def test_a_bad_program_is_told_its_fault(text, cause, shop):
    with pytest.raises(ProgramError, match=cause):
        run(text, shop)
