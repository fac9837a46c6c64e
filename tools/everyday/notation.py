"""From a query, as datasets/everyday writes it, to its route through a question's graph."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain, permutations

from executors.tables.column import Kind
from nlprog.search.graph import Route
from nlprog.search.relational import actions
from nlprog.search.relational.actions import Slot
from nlprog.search.relational.graph import SketchGraph
from nlprog.search.relational.sketch import NO_ITEM, Choice
from tools.everyday.conditions import SIGNS, Unreachable, find_filter

_AGGREGATES = {"avg": "average", "distinct": "count_distinct", "stdev": "deviation", "share": "share of"}
_AGGREGATES |= {name: name for name in ("sum", "min", "max", "median")}
_PERIODS = {"quarter": "year_quarter", "month": "year_month", "day": "date_of"}
_PERIODS |= {name: name for name in ("year", "weekday", "hour")}
_ARITHMETIC = {"*": "times", "-": "minus", "+": "plus", "/": "per"}
_OF_TWO = {"days": "days until", "hours": "hours until", "growth": "grown to", "corr": "against"}
_THRESHOLDS = {">": "greater", "<": "less", ">=": "at_least", "<=": "at_most", "=": "equals"}
_COMPARED = {"diff": "difference", "gap": "gap", "growth": "change", "ratio": "ratio", "more": "is more"}
_SIGN = re.compile(rf" ({'|'.join(SIGNS)})(?= |$)")
DECLINES = ("missing", "unsupported", "chat", "followup", "foreign")


class Dropped(Unreachable):
    """The query needs a column that this copy of the table lacks."""


class Reader:
    """For one query. `columns` has each column's table and header, by its name in the query; None if it was dropped."""

    def __init__(self, graph: SketchGraph, columns: Mapping[str, tuple[str, str] | None]) -> None:
        self._graph, self._columns = graph, columns
        self._shown: list[list[Choice]] = []
        self._conditions: list[list[Choice]] = []
        self._uses: list[list[Choice]] = []
        self._others: list[Choice] = []
        self._root = ""
        self._compared: tuple[str, Choice, Choice] | None = None

    def route(self, query: str) -> Route:
        word, _, rest = query.partition(" ")
        if word in DECLINES:
            return (self._decline(word, rest).id,)
        clauses = [clause.strip().partition(" ") for clause in query.split(";")]
        is_compared = any(word in (*_COMPARED, "less") for word, _, _ in clauses)
        for word, _, rest in clauses:
            self._clause(word, rest, is_compared)
        route = next(filter(self._graph.allows, self._routes()), None)
        if not route:
            raise Unreachable("the choices do not fit together")
        return route

    def _routes(self) -> Iterator[Route]:
        """Keys are shown before figures, and each in the question's order. Sorts come after other uses."""
        graph = self._graph
        self._shown.sort(key=lambda each: (each[0].aggregates, self._place(each[0])))
        self._uses.sort(key=lambda each: each[-1].action.descends is not None)
        is_listed = not any(each[0].aggregates for each in (*self._shown, *self._uses))
        asks_for_distinct = is_listed and actions.DISTINCT in graph.question.cues
        starts = sorted(graph.in_slot[Slot.START], key=lambda start: self._table_of(start) != self._root)
        for conditions in permutations(self._conditions):
            others = [*self._others, *self._comparison(list(chain(*conditions)))]
            scopes = [choice for choice in others if choice.action.slot is Slot.SCOPE]
            last = sorted((choice for choice in others if choice not in scopes), key=lambda choice: choice.action.slot)
            if asks_for_distinct and not last:
                last = graph.in_slot[Slot.DISTINCT]
            choices = [*chain(*self._shown, *conditions), *scopes, *chain(*self._uses), *last]
            yield (*(choice.id for choice in choices), starts[0].id)

    def _clause(self, word: str, rest: str, is_compared: bool) -> None:
        if word == "show" and rest == "*":
            self._shown.append([self._whole_rows()])
        elif word == "show":
            self._shown += [self._shown_measure(text, is_compared) for text in re.split(r", (?![^(]*\))", rest)]
        elif word in ("where", "counting", "having"):
            self._condition(rest, is_counted=word == "counting")
        elif word in ("top", "bottom"):
            self._uses.append(self._ranking(word, rest))
        elif word == "sort":
            text, _, order = re.fullmatch(r"(.*?)( (asc|desc))?", rest).groups()  # type: ignore[union-attr]
            self._uses.append([*self._measure("by", text), self._find("sort down" if order == "desc" else "sort up")])
        elif word in ("by", "within"):
            self._others += self._measure("group" if word == "by" else word, rest)
        elif word == "then":
            self._others.append(self._find(f"then {_AGGREGATES.get(rest, rest)}"))
        elif word == "from":
            self._root = rest
        elif word in ("with", "without"):
            scopes = (c for c in self._graph.in_slot[Slot.SCOPE] if c.item and self._table_of(c) == rest)
            self._others += [scope for scope in scopes if (scope.action is actions.HAS) == (word == "with")]
        else:
            self._pair(word, rest)

    def _whole_rows(self) -> Choice:
        """In a database, those of the table that the question names first."""
        wholes = [choice for choice in self._graph.in_slot[Slot.SHOW] if choice.action is actions.SHOW_ALL]
        return min(wholes, key=lambda whole: (-self._graph.namings[whole.position].strength, self._place(whole)))

    def _shown_measure(self, text: str, is_compared: bool) -> list[Choice]:
        """A figure that is compared between two rows is a sum of one row."""
        measure = self._measure("show", text)
        item = measure[0].item
        if is_compared and item and item.column and item.column.kind is Kind.NUMBER and not measure[0].action.function:
            return self._measure("show", f"sum({text})")
        return measure

    def _measure(self, slot: str, text: str) -> list[Choice]:
        if text in ("count", "share") and text not in self._columns:
            return [self._find(f"{slot} {text}")]
        name, inner = match.groups() if (match := re.fullmatch(r"(\w+)\((.*)\)", text)) else ("", text)
        if name in _PERIODS:
            position = self._position(inner)
            column = self._graph.items[position].column
            is_whole_days = name == "day" and column and column.traits and not column.traits.has_times
            return [self._find(slot if is_whole_days else f"{slot} {_PERIODS[name]}", position)]
        if re.fullmatch(r"p\d+", name):
            return [self._find(f"{slot} percentile", self._position(inner), float(name[1:]))]
        position, seconds = self._value(inner if name in _AGGREGATES else text)
        action = "correlation" if name == "corr" else _AGGREGATES.get(name, "")
        if seconds and seconds[0].action.kinds == actions.DATED and action in ("average", "median", "sum"):
            action += " span"
        return [self._find(f"{slot} {action}".strip(), position), *seconds]

    def _value(self, text: str) -> tuple[int, list[Choice]]:
        if text not in self._columns:
            if (match := re.fullmatch(r"(\w+)\((.*), (.*)\)", text)) and match[1] in _OF_TWO:
                return self._position(match[2]), [self._find(_OF_TWO[match[1]], self._position(match[3]))]
            if match := re.fullmatch(r"(.*?) ([-*+/]) (.*)", text):
                return self._position(match[1]), [self._find(_ARITHMETIC[match[2]], self._position(match[3]))]
        return self._position(text), []

    def _condition(self, text: str, *, is_counted: bool) -> None:
        pieces = text.split(" or ")
        alternatives = (
            [self._split(piece) for piece in pieces] if all(map(_SIGN.search, pieces)) else [self._split(text)]
        )
        subject, sign, value = alternatives[0]
        is_plain = (
            subject in self._columns
            and value != "avg"
            and not (value in self._columns and sign in _THRESHOLDS | {"!=": ""})
        )
        if not is_plain and len(alternatives) == 1:
            self._uses.append([*self._measure("by", subject), self._test(sign, value)])
            return
        filters = [find_filter(self._graph, self._position(column), *rest) for column, *rest in alternatives]
        filters.sort(key=lambda choice: choice.spans)
        joined = [filters[0], *chain(*((choice, self._find("or")) for choice in filters[1:]))]
        self._conditions.append([*joined, self._find("counted")] if is_counted else joined)

    def _split(self, text: str) -> tuple[str, str, str]:
        """A header may hold such words as "has"."""
        splits = [(text[: match.start()], match[1], text[match.end() + 1 :]) for match in _SIGN.finditer(text)]
        if not splits:
            raise Unreachable(f"no sign in {text}")
        return next((split for split in splits if split[0] in self._columns), splits[-1])

    def _test(self, sign: str, value: str) -> Choice:
        if value == "avg":
            return self._find("above average" if sign.startswith(">") else "below average")
        if value in self._columns:
            return self._find(f"{sign} column", self._position(value))
        with suppress(KeyError, ValueError):
            return self._find(f"having {_THRESHOLDS[sign]}", NO_ITEM, float(value))
        raise Unreachable(f"no test {sign} {value}")

    def _ranking(self, word: str, rest: str) -> list[Choice]:
        mark, count, text = re.fullmatch(r"(?:(#?)(\d+) )?(.*)", rest).groups()  # type: ignore[union-attr]
        if rest in self._columns:
            count, text = None, rest
        measure, end = self._measure("by", text), "last" if word == "top" else "first"
        if count in (None, "1"):
            return [*measure, self._find(end)]
        name = ("nth highest" if word == "top" else "nth lowest") if mark else f"{end} few"
        return [*measure, self._find(name, NO_ITEM, float(count))]

    def _pair(self, word: str, rest: str) -> None:
        if not (match := re.fullmatch(r"(.*?): (.*), (.*)", rest)) or word not in (*_COMPARED, "less"):
            raise Unreachable(f"no clause {word} {rest}")
        one, other = (find_filter(self._graph, self._position(match[1]), "=", text) for text in match.groups()[1:])
        self._conditions += [[one], [other]]
        self._compared = ("is more", other, one) if word == "less" else (_COMPARED[word], one, other)

    def _comparison(self, filters: list[Choice]) -> list[Choice]:
        if not self._compared:
            return []
        name, one, other = self._compared
        is_reversed = name != "gap" and filters.index(one) > filters.index(other)
        return [self._find(f"{name}, reversed" if is_reversed else name)]

    def _decline(self, name: str, word: str) -> Choice:
        offered = [choice for choice in self._graph.in_slot[Slot.DECLINE] if choice.action.name == name]
        wanted = re.findall(r"[^\W_]+", word.lower())
        for choice in offered:
            if not choice.literals or str(choice.literals[0]).lower() in wanted:
                return choice
        raise Unreachable(f"no word {word}")

    def _position(self, name: str) -> int:
        if name not in self._columns:
            raise Unreachable(f"no column {name}")
        if self._columns[name] is None:
            raise Dropped(name)
        for position, item in enumerate(self._graph.items):
            if item.column and (self._graph.catalog.tables[item.table], item.column.name) == self._columns[name]:
                return position
        raise Unreachable(f"{name} is not read as a column")

    def _find(self, action: str, position: int = NO_ITEM, *literals: float) -> Choice:
        for choice in self._graph.moves:
            if choice.action.name == action and choice.position == position and choice.literals == literals:
                return choice
        raise Unreachable(f"{action} is not offered")

    def _place(self, choice: Choice) -> int:
        """Where the question first names it."""
        tokens = self._graph.namings[choice.position].tokens if choice.item else 0
        return tokens & -tokens

    def _table_of(self, choice: Choice) -> str:
        assert choice.item
        return self._graph.catalog.tables[choice.item.table]
