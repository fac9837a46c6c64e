"""The choices on offer for one question."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from executors.tables.column import Kind
from executors.values.types import Bound, Literal, Phrase
from nlprog.linking.catalog import Catalog, Item, Purpose
from nlprog.linking.links import Link, LinkKind, Quantity
from nlprog.linking.names import Naming, Strength
from nlprog.linking.question import Question, Span
from nlprog.search.moves import is_range
from nlprog.search.relational import actions
from nlprog.search.relational.actions import Action, Slot
from nlprog.search.relational.sketch import NO_ITEM, Choice

MAX_COLUMNS = 60
_MAX_NUMBER_COLUMNS = 12
"""Those tried for each number of a question."""
_MAX_LIMIT = 1000
_IMPLIED = {"multiple": 1.0, "several": 1.0, "single": 1.0, "unique": 1.0}
_SMALL_WORDS = ("no", "any", "never", "without")
"""They stand for 0, but never in a database's conditions."""


def relevant_items(catalog: Catalog, namings: Sequence[Naming], links: Sequence[Link]) -> list[int]:
    """The positions of a large database's tables and columns that a question is likeliest to need."""
    items = catalog.items
    if len(items) - len(catalog.tables) <= MAX_COLUMNS:
        return list(range(len(items)))
    own = [float(naming.strength) for naming in namings]
    for link in links:
        own[link.column] = max(own[link.column], Strength.PHRASE if link.kind <= LinkKind.CELL else 0)
    tables = [0.0] * len(catalog.tables)
    for item, score in zip(items, own, strict=True):
        tables[item.table] = max(tables[item.table], score * (0.5 if item.column else 1))
    scores = [
        score + tables[item.table] + (item.purpose is not Purpose.PLAIN) for item, score in zip(items, own, strict=True)
    ]
    columns = sorted((i for i, item in enumerate(items) if item.column), key=lambda i: -scores[i])[:MAX_COLUMNS]
    kept = sum({1 << items[i].table for i in columns})
    joined = (
        i
        for i, item in enumerate(items)
        if not item.column and (catalog.neighbours[item.table] | 1 << item.table) & kept
    )
    return sorted([*columns, *joined])


class Offer:
    """Lists a question's choices, in the order of their slots."""

    def __init__(self, question: Question, items: Sequence[Item], namings: Sequence[Naming], known: Sequence[Action]):
        self._question, self._items, self._namings = question, items, namings
        self._offered = [action for action in known if action in question.cues or not action.is_rare]
        self.choices: list[Choice] = []

    def add_all(self, catalog: Catalog, links: Sequence[Link], mentioned: Sequence[Quantity]) -> list[Choice]:
        tables = {item.table: i for i, item in enumerate(self._items) if not item.column}
        self._add_measures(Slot.SHOW)
        self._add_filters(links)
        for action in (actions.OR, actions.BOTH, actions.BUT_NOT, actions.NEVER):
            self._add(action)
        for action in (actions.HAS, actions.HAS_NO):
            for position in tables.values():
                self._add(action, position)
        self._add_measures(Slot.BY)
        self._add_uses(mentioned)
        for position, item in enumerate(self._items):
            if item.column:
                self._add(actions.GROUP, position)
        self._add(actions.DISTINCT)
        for join in catalog.joins:
            if join.root in tables:
                self._add(actions.START, tables[join.root], join=join)
        return self.choices

    def _add(self, action: Action, position: int = NO_ITEM, spans: tuple[Span, ...] = (), **details: Any) -> None:
        if action in self._offered:
            item, bits = None if position == NO_ITEM else self._items[position], sum(span.bits for span in spans)
            self.choices.append(
                Choice(len(self.choices), action, position, item, spans=spans, span_bits=bits, **details)
            )

    def _add_measures(self, slot: Slot) -> None:
        for action in (action for action in self._offered if action.slot is slot):
            if not action.kinds and action is not actions.SHOW_ALL:
                self._add(action)
            for position, item in enumerate(self._items):
                if _suits(action, item):
                    self._add(action, position)

    def _add_filters(self, links: Sequence[Link]) -> None:
        links = self._likeliest(links)
        for link in links:
            if isinstance(link.literal, Phrase):
                for action in actions.PIECES:
                    if action in self._question.cues or not action.cues:
                        self._add_filter(action, [link], link.literal.text)
            elif link.until:
                self._add_filter(actions.BETWEEN, [link], link.literal, link.until)
            else:
                self._add_filter(actions.EQUALS, [link], link.literal)
                if actions.DIFFERS in self._question.cues:
                    self._add_filter(actions.DIFFERS, [link], link.literal)
                is_since = self._question.words[link.span.start - 1] == "since"  # It includes its day.
                for action in actions.BOUNDS[is_since:] if isinstance(link.literal, Bound) else ():
                    self._add_filter(action, [link], link.literal)
        for one, other in combinations(links, 2) if actions.BETWEEN in self._question.cues else ():
            are_apart = not one.span.bits & other.span.bits
            if one.column == other.column and are_apart and is_range(one.literal, other.literal):
                self._add_filter(actions.BETWEEN, [one, other], one.literal, other.literal)
        for position, (item, naming) in enumerate(zip(self._items, self._namings, strict=True)):
            if item.column and naming.strength >= Strength.PART and item.column.by_value[None]:
                span = Span(naming.positions[-1], naming.positions[-1] + 1)
                for action in actions.BLANKS:
                    self._add_filter(action, [Link(LinkKind.UNKNOWN, span, position, "", 0)])

    def _add_filter(self, action: Action, links: Sequence[Link], *literals: Literal) -> None:
        position, spans = links[0].column, tuple(sorted(link.span for link in links))
        column = self._items[position].column
        assert column and action.function
        passing = action.function.run(column, *literals) & column.body
        self._add(
            action, position, spans, literals=literals, link_kind=max(link.kind for link in links), passing=passing
        )

    def _likeliest(self, links: Sequence[Link]) -> list[Link]:
        """A number could be compared with any numeric column, and a large database has too many."""
        by_span: dict[Span, list[Link]] = {}
        for link in links:
            if isinstance(link.literal, Bound) and self._question.words[link.span.start] not in _SMALL_WORDS:
                by_span.setdefault(link.span, []).append(link)
        kept = [link for link in links if not isinstance(link.literal, Bound)]
        for rivals in by_span.values():
            rivals.sort(key=lambda link: link.kind / 2 - self._namings[link.column].strength)
            kept += rivals[:_MAX_NUMBER_COLUMNS]
        return sorted(kept, key=lambda link: link.span)

    def _add_uses(self, mentioned: Sequence[Quantity]) -> None:
        numbers = [*self._numbers(mentioned)]
        for action in (action for action in self._offered if action.slot is Slot.USE):
            if not action.takes_number:
                self._add(action)
            for span, number in numbers if action.takes_number else ():
                if not action.limited or (number.is_integer() and 2 <= number <= _MAX_LIMIT):
                    self._add(action, NO_ITEM, (span,), literals=(number,))

    def _numbers(self, mentioned: Sequence[Quantity]) -> Iterator[tuple[Span, float]]:
        words = self._question.words
        for span, value, _, _ in mentioned:
            if isinstance(value, float) and words[span.start] not in _SMALL_WORDS:
                yield span, value
        yield from ((Span(i, i + 1), _IMPLIED[word]) for i, word in enumerate(words) if word in _IMPLIED)


def _suits(action: Action, item: Item) -> bool:
    if not item.column:
        return action is actions.SHOW_ALL
    is_key = item.purpose in (Purpose.IDENTITY, Purpose.REFERENCE)
    return item.column.kind in action.kinds and not (
        is_key and Kind.TEXT not in action.kinds and Kind.DATE not in action.kinds
    )
