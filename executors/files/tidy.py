"""From a sheet to a table: find it, read its columns, and set its totals apart."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from executors.files.columns.raw import RawColumn
from executors.files.columns.together import read_columns
from executors.files.layout import Layout, find_table
from executors.files.options import Options
from executors.files.sheet import Sheet, from_rows, listed, quoted
from executors.files.totals import Totals, find_totals, labelled_rows
from executors.tables.long.table import LongTable
from executors.tables.meaning import Meaning
from executors.tables.table import Table, unique_names
from executors.values.typed import value_text

LONG = 5000
"""Above this many rows, a compact table is a `LongTable`."""


def tidy_table(sheet: Iterable[Sequence[object]], *, european: bool = False) -> Table:
    """The table in some rows, header included. With `european`, 1,200 is not assumed to be above a thousand."""
    return table_in(from_rows((list(map(value_text, row)) for row in sheet), european=european), Options())


def table_in(sheet: Sheet, options: Options, *, compact: bool = False) -> Table:
    """A `compact` table can run programs, but cannot be searched."""
    layout, has_schema = find_table(sheet, options), sheet.header is not None

    def read(body: NDArray[np.bool_]) -> list[Meaning]:
        columns = zip(unique_names(layout.header), layout.columns, layout.types, strict=True)
        raws = [RawColumn.of(*column, body, has_schema=has_schema) for column in columns]
        return read_columns(raws, day_first=options.day_first, european=sheet.european)

    # A total's label must not decide what its column holds, so columns are read without the rows that may be totals.
    is_total, totals = np.zeros(len(layout.row_numbers), bool), Totals({}, {})
    is_sought = options.totals == "auto" and not has_schema
    labelled = labelled_rows(layout.columns) if is_sought else is_total.copy()
    meanings = read(~labelled)
    if is_sought:
        totals = find_totals(meanings, labelled)
        is_total[list(totals.labels)] = True
        meanings = meanings if (is_total == labelled).all() else read(~is_total)

    order, body_size = np.argsort(is_total, kind="stable"), int((~is_total).sum())
    for meaning in meanings:
        meaning.cells.codes = meaning.cells.codes[order]
    if compact and len(order) > LONG:
        table: Table = LongTable(meanings, body_size)
    else:
        table = Table.of_columns(meaning.column(meaning.cells.codes, body_size) for meaning in meanings)
    table.notes = (*sheet.notes, *layout.notes)
    if totals.unproven:
        table.notes += (
            f"{_named(totals.unproven, layout)} is not the sum of two or more rows, so it was counted as data.",
        )
    if totals.labels:
        verb, pronoun = ("was", "it") if len(totals.labels) == 1 else ("were", "them")
        table.totals_note = f"{_named(totals.labels, layout)} {verb} left out; --totals keep counts {pronoun}."
    return table


def _named(labels: dict[int, str], layout: Layout) -> str:
    rows = [f"{layout.row_numbers[i]} ({quoted(label) if label else 'unlabelled'})" for i, label in labels.items()]
    return f"The total {'row' if len(rows) == 1 else 'rows'} {listed(rows)}"
