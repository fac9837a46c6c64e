"""Cues, parts of cells and tests that several operators share."""

from executors.tables.column import Column
from executors.tables.parts import Part
from executors.tables.rows import Rows
from executors.tables.table import Table

SUPERLATIVE = """most least top bottom first last max maximum min minimum best worst peak recent recently more less
    fewer better worse earlier later winner won win led lead leading second final or -est"""
ORDER = "next after before previous previously prior above below following follow followed preceding preceded precede"
SEQUENCE = f"{ORDER} behind ahead under succeeded successor predecessor since until earlier later higher lower second"
MORE = "more over above after greater least exceed exceeded exceeding excess past since later beyond between than top"
LESS = "less under below before fewer most top prior until earlier within between than up"
NOT = "not no t other besides beside except excluding aside apart without never non outside else another only same also"
DIFFERENCE = "difference differ between more less fewer than gap range apart compared long much after before change"
EXTREME = "most least best worst top peak -est"
RANKED = f"{EXTREME} bottom first last"
GROUPED = "by per each every breakdown"

PERIODS = (Part.YEAR, Part.MONTH)
SCORES = (Part.RIGHT, Part.TOTAL)
MEASURES = (*SCORES, Part.GAP, Part.YEARS, Part.DAYS)


def some_rows(rows: Rows, table: Table) -> bool:
    """Moving to other rows makes sense only from rows that an earlier step has picked out."""
    return rows not in (table.body, table.total)


def has_repeats(column: Column) -> bool:
    return len(column.by_value.ascending) < column.by_value.keyed.bit_count()
