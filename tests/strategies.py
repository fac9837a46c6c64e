"""Generated tables and well-typed programs."""

import datetime
import math

import pyarrow as pa
from hypothesis import strategies as st

from executors import Program, Step, Table
from executors.files import read_table
from executors.language.declaration import RANKS
from executors.language.operator import OPERATORS, Role
from executors.tables.column import Kind
from executors.values.text import words
from executors.values.types import Bound, Date, Duration, Literal, Moment, Phrase

HEADERS = ["Name", "name", "", "Score", "row_id", "select", 'a"b', "it's", "x; DROP TABLE data; --", "Größe\n(m)", "年"]
HEADERS += [
    "Score (gap)",
    "Name (words)",
    "figure",
    "total",
    "data",
    "run",
    "?",
    "%s",
    "\\",
    "long " * 20,
    "long " * 21,
]
TEXTS = """Ada|ada|Bo Diddley|O'Dell|say "hi"|Éclair Café|100%_off|a\\b|東京|Ada, Bo and Cy|Ada
Lovelace|Oslo (Norway)|Totals|'; --|😀|$1|Wins"""
BLANKS = ["", "", "-", "N/A"]
CELLS = {
    "text": TEXTS.split("|"),
    "small": ["0", "1", "2", "2", "3", "-1", "2.5", "0.1", "0.2", "0.3"],
    "money": ["$1,200.00", "$90", "1,650.50", "7%", "-$5"],
    "extreme": ["999999999999999", "-999999999999999", "0.00000001", "1", "123456789.123456"],
    "measure": ["12 km", "900 m", "3 mi", "007", "1.5 million", "2nd", "none", "123456789012345678901234567890"],
    "clock": ["3:02.57", "1:00:28", "0:49", "59.3", "DNF", "3:02.57"],
    "score": ["W 31-14", "L 2–3", "1-1", "0:0 aet", "W 31-14"],
    "year": ["1999", "2001", "2001", "2010"],
    "years": ["1996–97", "1999-2000", "2001 to 2010", "2012"],
    "date": [
        "May 3, 2001",
        "3 May 2001",
        "2010-12-31",
        "October 17",
        "March 2001",
        "2001",
        "June",
        "29 Feb 1999",
        "TBA",
    ],
}


@st.composite
def tables(draw, max_rows=8):
    size = draw(st.integers(0, max_rows))
    pools = draw(st.lists(st.sampled_from(sorted(CELLS)), min_size=1, max_size=5))
    columns = []
    for pool in pools:
        cell = st.sampled_from(CELLS[pool] + BLANKS * draw(st.booleans()))
        if pool == "text":
            cell |= st.text(st.characters(codec="utf-8"), max_size=6)
        columns.append(draw(st.lists(cell, min_size=size, max_size=size)))
    if draw(st.booleans()):  # Enough labelled figures for a table with its headers down the side.
        figures = st.lists(st.sampled_from(CELLS["small"]), min_size=size, max_size=size)
        columns = [[f"label {'abc'[i % 3]}" for i in range(size)], *columns[:1], *(draw(figures) for _ in range(3))]
    header = [draw(st.sampled_from(HEADERS)) for _ in columns]
    rows = [list(row) for row in zip(*columns, strict=True)]
    if draw(st.integers(0, 3)) == 0:
        rows.insert(draw(st.integers(0, size)), ["Total", *["5"] * (len(header) - 2), ""][: len(header)])
    return Table(header, rows)


def _bound(random, column):
    key = random.choice([key for key in column.keys if key is not None] or [None])
    if isinstance(key, Moment) and random.random() < 0.3:
        return key
    if column.kind is Kind.DATE:
        known = Date(*(part * (random.random() < 0.7) for part in (key or Date())[:3]))
        return known if any(known) else Date(2001, 5, 0)
    return random.choice([key or 0.0, key or 1.0, math.nextafter(key or 0.5, math.inf), 2.0, -1e300])


def _literal(random, column):
    if column.kind is Kind.NUMBER or (column.kind is not Kind.TEXT and random.random() < 0.5):
        return _bound(random, column)
    cell = random.choice([*column.cells, *column.cells, "nobody's"])
    word = random.choice(cell.split() or [""])
    return Phrase(word) if words(word) and random.random() < 0.5 else cell


LITERALS = {
    Literal: _literal,
    Bound: _bound,
    **dict.fromkeys(RANKS, lambda random, column: float(random.randint(1, 4))),
    str: lambda random, column: random.choice(["yes", "no", "it's"]),
}


def random_step(random, table, name):
    """A well-typed step of this operator, or None if the table has no column for it."""
    operator = OPERATORS[name]
    every = [*table.columns, *table.columns, *table.parts_by_name.values()]
    choices = [[column for column in every if column.kind in kinds] for kinds in operator.columns]
    if not all(choices):
        return None
    columns = [random.choice(fitting) for fitting in choices]
    literals = tuple(LITERALS[kind](random, columns[0] if columns else None) for kind in operator.literals)
    return Step(name, tuple(column.name for column in columns), literals)


def random_program(random, table, including=None):
    """A well-typed program, which uses the operator `including` if the table allows."""
    outputs = [name for name, operator in OPERATORS.items() if operator.role is Role.OUTPUT]
    others = [name for name in OPERATORS if name not in outputs]
    names = [random.choice(others) for _ in range(random.choice([0, 0, 1, 1, 2, 3]))]
    if including in others:
        names = [*names[:1], including]
    output = including if including in outputs else random.choice([*outputs, *["select"] * len(outputs)])
    steps = [step for name in names if (step := random_step(random, table, name))]
    return Program((*steps, random_step(random, table, output) or Step("count")))


def same_result(one, other, table):
    """Equal but for rounding, which in a sum scales with the largest number that went into it."""
    scale = max((abs(key) for column in table.columns for key in column.keys if isinstance(key, float)), default=0)

    def same(a, b):
        if isinstance(a, tuple) and isinstance(b, tuple):
            return len(a) == len(b) and all(map(same, a, b))
        if isinstance(a, float) and isinstance(b, float):
            return isinstance(a, Duration) == isinstance(b, Duration) and math.isclose(
                a, b, rel_tol=1e-11, abs_tol=1e-15 * scale
            )
        return a == b

    return same(one, other)


_NAIVE = st.datetimes(datetime.datetime(1, 1, 1), datetime.datetime(9999, 12, 31))
TYPED = {
    pa.bool_(): st.booleans(),
    pa.int64(): st.integers(-(2**63), 2**63 - 1) | st.integers(0, 3),
    pa.float64(): st.floats(-1e30, 1e30, allow_subnormal=False) | st.sampled_from([0.1, 0.2, 3.1e-120, 1250.1]),
    pa.decimal128(10, 2): st.decimals(-999, 999, places=2),
    pa.decimal128(30, 12): st.decimals(-(10**17), 10**17, places=12),
    pa.date32(): st.dates() | st.just(datetime.date.max),
    pa.timestamp("us"): _NAIVE | st.sampled_from([datetime.datetime(2024, 3, 2, hour) for hour in (0, 9, 17)]),
    pa.time64("us"): st.times(),
    pa.duration("us"): st.timedeltas(datetime.timedelta(-999), datetime.timedelta(999))
    | st.integers(1, 60).map(datetime.timedelta),
    pa.string(): st.sampled_from(
        ["Total", " pad ", "north", "North", "1.10", "007", "N/A", "c0", "$1,200", "2024-01-05"]
    )
    | st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=6),
}


@st.composite
def arrow_tables(draw, types=tuple(TYPED), min_rows=1):
    size, kinds = draw(st.integers(min_rows, 6)), draw(st.lists(st.sampled_from(types), min_size=1, max_size=4))
    columns = (pa.array(draw(st.lists(st.none() | TYPED[kind], min_size=size, max_size=size)), kind) for kind in kinds)
    return pa.table({f"c{i}": column for i, column in enumerate(columns)})


def as_read(table):
    """The same cells through a reader, which makes them exact and leaves some without keys."""
    rows = zip(*(column.cells for column in table.columns), strict=True)
    return (
        read_table([dict(zip(table.by_name, row, strict=True)) for row in rows], day_first=True)
        if table.size
        else table
    )


def any_tables():
    return tables() | tables().map(as_read) | arrow_tables().map(read_table)
