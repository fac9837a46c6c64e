"""From a sheet to a table: find it, respell its cells, and set its totals apart."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from executors.files.formats import formatted_keys
from executors.files.layout import BLANK, find_table
from executors.files.sheet import Sheet, from_rows, value_text
from executors.files.spelling import (
    date_orders,
    respell_numbers,
    respell_serial_dates,
    respell_short_years,
    unify_labels,
)
from executors.files.summaries import labelled_totals, summary_rows
from executors.tables.column import Column, Kind
from executors.tables.long.cells import Cells
from executors.tables.long.table import LongTable
from executors.tables.rows import pick
from executors.tables.table import Table, unique_names

LONG = 5000
"""Above this many rows, a compact table is a `LongTable`."""


def tidy_table(sheet: Iterable[Sequence[object]], *, european: bool = False) -> Table:
    """The table in some rows, header included. With `european`, 1,200 is not assumed to be above a thousand."""
    return table_in(from_rows((list(map(value_text, row)) for row in sheet), european=european))


def table_in(sheet: Sheet, *, day_first: bool | None = None, compact: bool = False) -> Table:
    """`day_first` settles dates that the sheet leaves open. A `compact` table can run programs but not be searched."""
    header, columns, positions = find_table(sheet)
    columns = _respell(header, columns, [position in (sheet.typed or ()) for position in positions], sheet.european)
    orders = date_orders([[name, *c.texts(c.sample)] for name, c in zip(header, columns, strict=True)], day_first)
    summaries, size = summary_rows(columns), len(columns[0].codes)
    if compact and size > LONG:
        return _long_table(header, columns, orders, sorted(summaries | labelled_totals(columns)))
    table = Table(header, zip(*(cells.at(slice(None)) for cells in columns), strict=True), summaries=summaries)
    for column, order in zip(table.columns, orders, strict=True):
        column.formatted, column.day_first = formatted_keys(set(pick(column.cells, table.body)) - BLANK), order
    return table


def _respell(header: list[str], columns: list[Cells], typed: list[bool], european: bool) -> list[Cells]:
    """Respell each column's sample. Where that changes a cell, do it again with every cell of the same shape."""

    def changes(chosen: list[np.ndarray]) -> list[tuple[np.ndarray, list[str]]]:
        before = [[name, *cells.texts(own)] for name, cells, own in zip(header, columns, chosen, strict=True)]
        numbers = respell_numbers(before, typed, european=european)
        after = (unify_labels(respell_short_years(respell_serial_dates(column)))[1:] for column in numbers)
        found = []
        for own, (_, *old), new in zip(chosen, before, after, strict=True):
            changed = [i for i, cell in enumerate(new) if cell != old[i]]
            found.append((own[changed], [new[i] for i in changed]))
        return found

    found = changes([cells.sample for cells in columns])
    wider = [
        cells.sample if cells.is_few else np.union1d(cells.sample, np.isin(cells.shapes, cells.shapes[own]).nonzero())
        for cells, (own, _) in zip(columns, found, strict=True)
    ]
    if any(len(own) > len(cells.sample) for own, cells in zip(wider, columns, strict=True)):
        found = changes(wider)
    return [cells.respelled(own, texts) if texts else cells for cells, (own, texts) in zip(columns, found, strict=True)]


def _long_table(header: list[str], columns: list[Cells], orders: list[bool | None], totals: list[int]) -> LongTable:
    samples, readers = [], []
    order = np.concatenate([np.delete(np.arange(len(columns[0].codes)), totals), totals]).astype(np.int64)
    for name, cells, day_first in zip(unique_names(header), columns, orders, strict=True):
        cells.codes = cells.codes[order]
        in_body = np.bincount(cells.codes[: len(order) - len(totals)], minlength=len(cells.distinct)) > 0
        read = partial(_column, name, day_first, BLANK.union(cells.texts(np.flatnonzero(~in_body))))
        samples.append(read(None, cells.texts(cells.sample[in_body[cells.sample]])))
        readers.append(partial(read, samples[-1]))
    return LongTable(samples, columns, readers, len(totals))


def _column(
    name: str, day_first: bool | None, ignored: frozenset[str], like: Column | None, cells: list[str]
) -> Column:
    kind: Kind | None = like.kind if like else None
    column = Column(name, cells, (1 << len(cells)) - 1, kind)
    column.day_first = day_first
    if not like or like.formatted:
        column.formatted = formatted_keys(set(cells) - ignored)
    return column
