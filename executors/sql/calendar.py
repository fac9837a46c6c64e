"""Dates in each engine's own SQL. They are of type DATE or TIMESTAMP, or in SQLite ISO text."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlglot import exp

from executors.language.functions.times import WEEKDAYS
from executors.sql.nodes import Node, call, constant
from executors.values.text import MONTH_NAMES
from executors.values.typed import Type

_STRFTIME = {"year": "%Y", "month": "%m", "day": "%d", "hour": "%H", "weekday": "%w"}


class Calendar(NamedTuple):
    dialect: str

    def parsed(self, text: Node, type_: Type) -> Node:
        """From text such as 2024/03/02 or 2024-03-02T09:30."""
        if self.dialect != "sqlite":
            return exp.cast(text, type_.value)
        return call("REPLACE", text, "/", "-") if type_ is Type.DATE else call("DATETIME", text)

    def part(self, unit: str, date: Node) -> Node:
        """The year, month, day or hour, as a number."""
        if self.dialect == "sqlite":
            return exp.cast(call("STRFTIME", _STRFTIME[unit], date), "INT")
        return exp.Extract(this=exp.var(unit.upper()), expression=date)

    def quarter(self, date: Node) -> Node:
        return self.quarter_of(self.part("month", date)) if self.dialect == "sqlite" else self.part("quarter", date)

    def quarter_of(self, month: Node) -> Node:
        sides = {"this": exp.paren(month + 2), "expression": exp.convert(3)}
        return exp.IntDiv(**sides) if self.dialect == "duckdb" else exp.Div(**sides, typed=True)

    def weekday(self, date: Node) -> Node:
        """From 1 for Monday."""
        return (self.part("weekday", date) + 6) % 7 + 1 if self.dialect == "sqlite" else self.part("isodow", date)

    def weekday_name(self, date: Node) -> Node:
        if self.dialect == "sqlite":
            return _named(self.part("weekday", date), [WEEKDAYS[-1], *WEEKDAYS[:-1]], first=0)
        return call("DAYNAME", date) if self.dialect == "duckdb" else call("TO_CHAR", date, "FMDay")

    def month_name(self, date: Node) -> Node:
        if self.dialect == "sqlite":
            return _named(self.part("month", date), list(map(str.title, MONTH_NAMES)), first=1)
        return call("MONTHNAME", date) if self.dialect == "duckdb" else call("TO_CHAR", date, "FMMonth")

    def year(self, date: Node) -> Node:
        """As four digits."""
        return self._formatted(date, "%Y", "YYYY")

    def year_month(self, date: Node) -> Node:
        return self._formatted(date, "%Y-%m", "YYYY-MM")

    def date_of(self, moment: Node) -> Node:
        return call("DATE", moment) if self.dialect == "sqlite" else exp.cast(moment, "DATE")

    def add_days(self, date: Node, days: Node) -> Node:
        return call("DATE", call("JULIANDAY", date) + days) if self.dialect == "sqlite" else date + days

    def days_between(self, start: Node, end: Node) -> Node:
        if self.dialect == "sqlite":
            return call("JULIANDAY", self.date_of(end)) - call("JULIANDAY", self.date_of(start))
        return self.date_of(end) - self.date_of(start)

    def seconds_between(self, start: Node, end: Node) -> Node:
        if self.dialect == "sqlite":  # JULIANDAY's floats are good only to the millisecond.
            return call("ROUND", (call("JULIANDAY", end) - call("JULIANDAY", start)) * 86400, 3)
        return self.part("epoch", exp.paren(exp.cast(end, "TIMESTAMP") - exp.cast(start, "TIMESTAMP")))

    def text(self, date: Node) -> Node:
        return date if self.dialect == "sqlite" else exp.cast(date, "TEXT")

    def _formatted(self, date: Node, percent_codes: str, letter_codes: str) -> Node:
        if self.dialect == "postgres":
            return call("TO_CHAR", date, letter_codes)
        return call("STRFTIME", *((percent_codes, date) if self.dialect == "sqlite" else (date, percent_codes)))


def without_midnight(text: Node) -> Node:
    return call("REPLACE", text, " 00:00:00", "")


def _named(number: Node, names: Sequence[str], first: int) -> Node:
    cases = [exp.If(this=exp.convert(i), true=constant(name)) for i, name in enumerate(names, first)]
    return exp.Case(this=number, ifs=cases)
