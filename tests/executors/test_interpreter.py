import pytest
from hypothesis import given
from hypothesis import strategies as st

from executors import Program, ProgramError, Step, Table, answer_items, interpret
from executors.language.operator import OPERATORS, Role
from executors.tables.column import Kind
from executors.tables.rows import bitset, pick
from tests.strategies import random_program, random_step, tables

randoms = st.randoms(use_true_random=True)
EXAMPLES = {
    'equals("Nation", "Peru") | select("Gold")': ["3"],
    'equals("Nation", phrase("COTE")) | select("Nation")': ["Côte d'Ivoire"],
    'equals("Nation", phrase("State")) | count()': ["1"],
    'equals("Nation", phrase("Per")) | count()': ["0"],
    'equals("Nation", "Chile") | select("Gold")': [],
    'equals("Nation", "Chile") | sum("Gold")': [],
    'equals("Joined", date("2004-00-00")) | count()': ["2"],
    'equals("Joined", date("0000-05-00")) | select("Joined (year)")': ["2001"],
    'differs("Silver", 1) | count()': ["3"],
    'either("Nation", "Peru", "Italy") | range("Gold")': ["2"],
    'greater("Gold", 3) | count()': ["2"],
    'greater("Joined", date("2001-00-00")) | count()': ["2"],
    'less("Gold", 3) | select("Nation")': ["United States"],
    'at_least("Gold", 3) | percent()': ["75"],
    'at_most("Silver", 2) | count()': ["2"],
    'between("Gold", 1, 3) | sum("Gold")': ["4"],
    'blank("Silver") | select("Nation")': ["Italy"],
    'filled("Silver") | average("Gold")': ["3"],
    'argmax("Gold") | select("Nation")': ["Italy", "Côte d'Ivoire"],
    'argmin("Silver") | select("Nation")': ["Peru"],
    'argmin("Joined") | select("Joined (month)")': ["January"],
    'argmax("Final (gap)") | select("Final (right)")': ["2"],
    'first() | next() | select("Nation")': ["Italy"],
    'last() | next() | select("Nation")': [],
    "last() | previous() | above() | count()": ["2"],
    "first() | below() | count()": ["3"],
    'first() | same_as("Region") | select("Nation")': ["Côte d'Ivoire"],
    'first() | more_than("Gold") | count()': ["2"],
    'first() | less_than("Gold") | whether("yes", "no")': ["yes"],
    'total_row() | select("Gold")': ["14"],
    'top("Gold", 1) | count()': ["2"],
    'bottom("Gold", 2) | max("Gold")': ["3"],
    'nth_largest("Gold", 2) | select("Nation")': ["Peru"],
    'nth_smallest("Silver", 3) | min("Gold")': ["5"],
    'head(3) | tail(2) | nth(1) | select("Nation")': ["Italy"],
    'equals("Final", phrase("W")) | longest_run() | count()': ["2"],
    'count_distinct("Region")': ["2"],
    'sum("Gold")': ["14"],
    'sum("Best time")': ["9:11.5"],
    'range("Best time")': ["11"],
    'ratio("Silver")': ["4"],
    'equals("Region", "South") | head(1) | share("Final (total)")': ["25"],
    'first() | combined("Gold", "Silver")': ["4"],
    'last() | difference("Gold", "Silver")': ["1"],
    'last() | larger_column("Gold", "Silver")': ["Silver"],
    'smaller_column("Gold", "Silver")': ["Silver"],
    'most_common("Gold")': ["5"],
    'least_common("Gold")': ["3", "1"],
    'count_range("Gold")': ["1"],
    'largest_sum("Region", "Gold")': ["South"],
    'smallest_sum("Region", "Gold")': ["North"],
    'largest_average("Region", "Silver")': ["South"],
    'smallest_average("Region", "Silver")': ["North"],
    'count_by("Region")': [["South", "2"], ["North", "2"]],
    'sum_by("Region", "Gold")': [["South", "8"], ["North", "6"]],
    'average_by("Region", "Silver")': [["South", "2.5"], ["North", "2"]],
}


def run(text, table):
    return answer_items(interpret(Program.parse(text), table))


@pytest.mark.parametrize(("program", "expected"), EXAMPLES.items())
def test_example(program, expected, medals):
    assert run(program, medals) == expected


def test_a_table_with_headers_down_the_side_answers_with_a_header():
    weather = Table(
        ["Month", "Jan", "Feb", "Mar", "Year"], [["Rain", "80", "95", "60", "235"], ["Sun", "1", "2", "4", "7"]]
    )
    assert run('equals("Month", "Rain") | largest_column()', weather) == ["Feb"]
    assert run('equals("Month", "Sun") | smallest_column()', weather) == ["Jan"]


def test_decimal_arithmetic_leaves_no_binary_noise():
    assert run('range("m")', Table(["m"], [["82.06"], ["80.1"]])) == ["1.96"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('select("Bronze")', "no column 'Bronze'"),
        ('sum("Nation")', "text column"),
        ('equals("Gold", "five") | count()', "number column"),
        ('greater("Joined", 3) | count()', "date column"),
        ('greater("Gold", "3") | count()', "cannot take"),
        ("head(0) | count()", "cannot take"),
        ('greater("Gold", 1e999) | count()', "expected text, a number"),
        ("first()", "exactly one output"),
        ("count() | count()", "exactly one output"),
        ("select()", "takes 1 column"),
        ("explode()", "unknown operator"),
        ("__import__('os').getcwd()", "expected a step"),
        ("count(", "cannot parse"),
        ("(" * 500, "cannot parse"),
        ("first() | " * 40 + "count()", "1 to 40 steps"),
    ],
)
def test_a_bad_program_names_its_fault(text, cause, medals):
    with pytest.raises(ProgramError, match=cause):
        run(text, medals)


@given(tables(), randoms)
def test_programs_print_and_parse_back(table, random):
    for name in OPERATORS:
        program = random_program(random, table, name)
        assert Program.parse(str(program)) == program


@given(st.sets(st.integers(0, 200)))
def test_bitsets_hold_their_positions(positions):
    assert pick(range(201), bitset(positions, 201)) == sorted(positions)


def rows_after(table, *steps):
    """The positions that steps leave, read through a column of row numbers."""
    return set(interpret(Program((*steps, Step("select", ("position",)))), table))


def numbered(table):
    columns = [*(column.cells for column in table.columns), [str(i) for i in range(table.size)]]
    return Table([*table.by_name, "position"], zip(*columns, strict=True))


@given(tables().map(numbered), randoms)
def test_filters_commute_repeat_and_partition(table, random):
    everything = rows_after(table)
    filters = [name for name, operator in OPERATORS.items() if operator.role is Role.FILTER]
    for name in filters if table.body else ():
        one, other = random_step(random, table, name), random_step(random, table, random.choice(filters))
        assert rows_after(table, one, other) == rows_after(table, other, one) <= rows_after(table, one)
        assert rows_after(table, one, one) == rows_after(table, one)

        def like(operator, *literals, step=one):
            return rows_after(table, Step(operator, step.columns, literals or step.literals))

        if name == "equals":
            assert like("differs") == everything - like("equals")
        if name == "either":
            assert like("either") == like("equals", one.literals[0]) | like("equals", one.literals[1])
        if name == "between":
            assert like("between") == like("at_least", one.literals[0]) & like("at_most", one.literals[1])
        if name == "greater":
            assert like("at_least") == like("greater") | like("equals")
            assert not like("greater") & like("at_most")


@given(tables().map(numbered))
def test_selections_obey_their_laws(table):
    def after(text):
        return rows_after(table, *Program.parse(f"{text} | count()").steps[:-1])

    assert after("first()") == after("head(1)") == after("nth(1)")
    assert after("last()") == after("tail(1)")
    assert after("nth(2) | above()") | after("nth(2)") | after("nth(2) | below()") in (rows_after(table), set())
    assert after("next() | previous()") == rows_after(table) - after("last()")
    for column in table.columns:
        name = str(Step("select", (column.name,)))[len("select(") : -1]
        assert after(f"blank({name})") == rows_after(table) - after(f"filled({name})")
        if column.kind is not Kind.TEXT:
            assert after(f"argmax({name})") == after(f"top({name}, 1)") == after(f"nth_largest({name}, 1)")
            assert after(f"argmin({name})") == after(f"bottom({name}, 1)") == after(f"argmin({name}) | argmax({name})")
            assert not after(f"argmax({name}) | more_than({name})")
