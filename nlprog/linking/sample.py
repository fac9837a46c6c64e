"""The rows of a long table that a sketch is chosen on. Its program then runs on the whole."""

from executors.tables.column import Column
from executors.tables.database import Database
from executors.tables.rows import Rows, bitset
from executors.tables.table import Table
from nlprog.linking.catalog import MAX_FEW_VALUES
from nlprog.linking.cues import Cues
from nlprog.linking.excerpt import excerpt
from nlprog.support.caches import table_cache

MAX_ROWS = 5000
_SPREAD = 200


def sample_for(database: Database, question: str, cues: Cues) -> Database:
    """The database itself, unless it stands for one long table."""
    if not database.is_stand_in or database.size <= MAX_ROWS:
        return database
    (table,) = database.tables.values()
    sample = Database.of(excerpt(table, question, cues, max_columns=len(table.columns), also=_typical_rows(table)))
    sample.captions = database.captions
    return sample


@table_cache(1 << 4)
def _typical_rows(table: Table) -> Rows:
    """A spread of rows, and enough to show each column's few values, or that it has more than a few."""
    rows = bitset(range(0, table.body.bit_length(), table.size // _SPREAD), table.size)
    for column in table.columns:
        rows |= _first_of_each_value(column)
    return rows


def _first_of_each_value(column: Column) -> Rows:
    left, firsts = column.body & column.by_value.keyed, column.by_value[None] & -column.by_value[None]
    for _ in range(MAX_FEW_VALUES + 1):
        if left:
            firsts |= (first := left & -left)
            left &= ~column.by_value[column.subset(first).values[0]]
    return firsts
