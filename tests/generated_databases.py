"""Generated databases: four tables with ties, empty cells, and null, dangling, composite and self keys."""

import datetime
from decimal import Decimal

import pyarrow as pa
from hypothesis import strategies as st

from executors import Table
from executors.files import read_table, tidy_table
from executors.tables.column import Column, Kind
from executors.tables.database import Database, Key
from executors.tables.derived import all_rows
from executors.values.typed import value_text
from executors.values.types import Date, Moment

_DAYS = [datetime.date(*day) for day in ((2024, 2, 29), (2024, 3, 3), (2024, 12, 31), (2025, 1, 1), (1999, 3, 3))]
_TIMES = [datetime.time(*time) for time in ((0, 0, 0), (9, 30, 0), (23, 59, 59))]
_MOMENTS = [datetime.datetime.combine(day, time) for day in _DAYS[1:4] for time in _TIMES]
_TEXTS = ["Ada", "ada", "Bo Diddley", "O'Dell", "100%_off", "a\\b", "東京", "é[1]*", "two\nlines", "-", "Zoë!"]
TYPED = {
    "count": (pa.int64(), [0, 1, 2, 2, 3, 7, -4]),
    "row_number": (pa.int64(), [1, 2]),
    "weight": (pa.float64(), [0.25, 0.5, 1.5, -2.75, 8.0, 1024.125]),
    "ratio": (pa.float64(), [0.1, 0.2, 0.3, 1 / 3, -7.7]),
    "price": (pa.decimal128(10, 2), list(map(Decimal, ["0.10", "0.20", "0.30", "19.99", "-5", "0"]))),
    'sel"ect': (pa.string(), _TEXTS),
    "rank": (pa.string(), ["North", "South"]),
    "paid": (pa.bool_(), [True, False]),
    "day": (pa.date32(), _DAYS),
    "place": (pa.timestamp("us"), _MOMENTS),
    "iso day": (pa.string(), list(map(str, _DAYS))),
    "iso time": (pa.string(), list(map(str, _MOMENTS))),
    "with a T": (pa.string(), [moment.isoformat() for moment in _MOMENTS]),
}
"""Each column's type and cells. Its name is one that SQL might mistake. Only `price` and `ratio` add with noise."""
UNTIDY = {
    "length": ["12 km", "12.0 km", "3 km", "7.5 km", "unknown"],
    "lap": ["3:02.5", "1:00:28", "0:49", "DNF"],
    "opened": ["May 3, 2001", "3 May 2001", "2010-12-31", "March 2001", "October 17", "29 Feb 2000", "TBA"],
    "seen": ["May 3, 2001 9:30", "May 3, 2001 00:00", "June 4, 2002 17:45:10", "TBA"],
}
_IDS = {"zone": ["x", "y"], "number": [1, 2, 3]}
_LINKS = {
    "regions": {},
    "people": {"boss": range(1, 7), "zone": "xyz", "number": range(1, 4)},
    "orders": {"buyer": range(1, 7), "seller": range(1, 4)},
    "chosen": {"order": range(1, 7)},
}
"""A table called `chosen` has the name of a CTE."""
_KEYS = [
    Key("people", ("boss",), "people", ("id",)),
    Key("people", ("zone", "number"), "regions", ("zone", "number")),
    Key("orders", ("buyer",), "people", ("id",)),
    Key("orders", ("seller",), "people", ("id",)),
    Key("chosen", ("order",), "orders", ("id",)),
]


def databases():
    return st.randoms(use_true_random=True).map(random_database)


def random_database(random):
    """Its tables are typed, bare as Spider's are, or untidy sheets. Now and then it is one table alone."""
    build = random.choice([_typed, _typed, _bare, _untidy])
    names = random.sample(list(_LINKS), len(_LINKS))
    tables = {name: build(random, _columns(random, name)) for name in names}
    if build is not _bare and random.random() < 0.15:
        return tables[names[0]]

    def kinds(table, columns):
        return [tables[table].column(name).kind for name in columns]

    return Database(tables, [key for key in _KEYS if kinds(*key[:2]) == kinds(*key[2:])])


def _columns(random, table):
    size = random.choice([0, 1, 2, 3, 4, 4, 5, 5, *[6] * 6])

    def drawn(cells):
        few = [
            *random.sample(list(cells), random.randint(min(2, len(cells)), len(cells))),
            *[None] * random.randint(0, 1),
        ]
        return [random.choice(few) for _ in range(size)]

    if table == "regions":
        pairs = random.sample([(zone, n) for zone in [*_IDS["zone"], None] for n in _IDS["number"]], size)
        columns = {name: [pair[i] for pair in pairs] for i, name in enumerate(_IDS)}
    else:
        columns = {"id": random.sample([*range(1, 7), None], size)}
    columns |= {name: drawn(cells) for name, cells in _LINKS[table].items()}
    arrays = {name: pa.array(cells, pa.string() if name == "zone" else pa.int64()) for name, cells in columns.items()}
    return arrays | {name: pa.array(drawn(TYPED[name][1]), TYPED[name][0]) for name in random.sample(list(TYPED), 5)}


def _typed(random, columns):
    return read_table(pa.table(columns)) if len(next(iter(columns.values()))) else _bare(random, columns)


def _bare(random, columns):
    return Table.of_columns(_bare_column(name, array) for name, array in columns.items())


def _bare_column(name, array):
    values = array.to_pylist()
    if pa.types.is_temporal(array.type):
        kind, keys, cells = Kind.DATE, list(map(_date_key, values)), [str(value or "") for value in values]
    elif array.type in (pa.string(), pa.bool_()):
        kind, keys, cells = Kind.TEXT, [None] * len(values), list(map(value_text, values))
    else:
        kind, keys = Kind.NUMBER, [None if value is None else float(value) for value in values]
        cells = list(map(value_text, values))
    return Column(name, cells, all_rows(len(cells)), kind).with_keys(keys, None)


def _date_key(value):
    if isinstance(value, datetime.datetime):
        return Moment(value.year, value.month, value.day, 3600.0 * value.hour + 60 * value.minute + value.second)
    return value and Date(value.year, value.month, value.day)


def _untidy(random, columns):
    size = len(next(iter(columns.values())))
    if size < 3:
        return _typed(random, columns)
    cells = {"label": [f"row {'abcdef'[i]}" for i in range(size)], "units": [i + 1 for i in range(size)]}
    cells |= {name: array.to_pylist() for name, array in list(columns.items())[:-2]}
    cells |= {name: random.choices([*UNTIDY[name], ""], k=size) for name in random.sample(list(UNTIDY), 3)}
    totals = [["Total", sum(cells["units"]), *[""] * (len(cells) - 2)]] * random.randint(0, 1)
    return tidy_table([list(cells), *zip(*cells.values(), strict=True), *totals])
