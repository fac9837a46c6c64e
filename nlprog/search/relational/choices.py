"""The choices on offer for one question."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from executors.language.operators import filters
from executors.tables.column import NUMERIC
from executors.values.relative import Ago
from executors.values.text import words
from executors.values.types import Bound, Literal, Phrase
from nlprog.linking.amounts import for_any_figure
from nlprog.linking.catalog import Catalog, Item, Purpose
from nlprog.linking.links import Link, LinkKind, Quantity
from nlprog.linking.names import Naming, Strength
from nlprog.linking.question import STOP_WORDS, Question, Span
from nlprog.search.moves import is_range
from nlprog.search.relational import actions, analysis
from nlprog.search.relational.actions import Action, Slot
from nlprog.search.relational.expressions import read_aspect
from nlprog.search.relational.sketch import NO_ITEM, Choice

_MAX_NUMBER_COLUMNS = 12
"""Those tried for each number of a question."""
_MAX_LIMIT = 1000
_BEFORE_A_DATE = frozenset(words("the start beginning of year month day season early"))
_SMALL_WORDS = ("no", "any", "never", "without")
"""They stand for 0, but never in a database's conditions."""


class Offer:
    """Lists a question's choices, in the order of their slots."""

    def __init__(
        self,
        question: Question,
        items: Sequence[Item],
        namings: Sequence[Naming],
        known: Sequence[Action],
        values: Sequence[tuple[int, Any]],
    ) -> None:
        self._question, self._items, self._namings, self._values = question, items, namings, values
        self._offered = dict.fromkeys(action for action in known if action in question.cues or not action.is_rare)
        self._numbers: list[tuple[Span, float]] = []
        self.choices: list[Choice] = []

    def add_all(self, catalog: Catalog, links: Sequence[Link], mentioned: Sequence[Quantity]) -> list[Choice]:
        self._numbers = list(self._numbers_in(mentioned))
        tables = {item.table: i for i, item in enumerate(self._items) if not item.column}
        self._add_measures(Slot.SHOW)
        self._add_each(Slot.SECOND)
        self._add_filters(links)
        self._add_unspoken_filters()
        for action in (actions.OR, analysis.COUNTED, actions.BOTH, actions.BUT_NOT, actions.NEVER):
            self._add(action)
        for action in (actions.HAS, actions.HAS_NO):
            for position in tables.values():
                self._add(action, position)
        for action in analysis.COMPARISONS:
            self._add(action)
        self._add_measures(Slot.BY)
        self._add_uses()
        self._add_each(Slot.GROUP)
        for action in self._in_slot(Slot.THEN):
            self._add(action)
        self._add(actions.DISTINCT)
        for join in catalog.joins:
            if join.root in tables:
                self._add(actions.START, tables[join.root], join=join)
        self._add_reasons_to_decline()
        return self.choices

    def _add(self, action: Action, position: int = NO_ITEM, spans: tuple[Span, ...] = (), **details: Any) -> None:
        if action in self._offered:
            self._append(action, position, spans, **details)

    def _append(self, action: Action, position: int, spans: tuple[Span, ...] = (), **details: Any) -> None:
        item, bits = None if position == NO_ITEM else self._items[position], sum(span.bits for span in spans)
        self.choices.append(Choice(len(self.choices), action, position, item, spans=spans, span_bits=bits, **details))

    def _in_slot(self, slot: Slot) -> list[Action]:
        return [action for action in self._offered if action.slot is slot]

    def _suited(self, action: Action) -> list[int]:
        """The positions of the items that an action can take. One that needs a second column has one beside it."""
        suited = [position for position, item in enumerate(self._items) if _suits(action, item)]
        tables = Counter(self._items[position].table for position in suited)
        return [position for position in suited if tables[self._items[position].table] > action.needs_second]

    def _add_each(self, slot: Slot) -> None:
        for action in self._in_slot(slot):
            for position in self._suited(action):
                self._add(action, position)

    def _add_measures(self, slot: Slot) -> None:
        ranks = [(span, number) for span, number in self._numbers if 1 <= number <= 100]
        for action in self._in_slot(slot):
            if not action.kinds and action is not actions.SHOW_ALL:
                self._add(action)
            for position in self._suited(action):
                if not action.takes_number:
                    self._add(action, position)
                for span, rank in ranks if action.takes_number else ():
                    self._add(action, position, (span,), literals=(rank,))

    def _add_filters(self, links: Sequence[Link]) -> None:
        links = self._likeliest(links)
        for link in links:
            if isinstance(link.literal, Phrase):
                for action in actions.PIECES:
                    if action in self._question.cues or not action.cues:
                        self._add_filter(action, [link], link.literal.text)
            elif not (self._items[link.column].is_flag and analysis.IS in self._offered):
                self._add_comparisons(link)
        for one, other in combinations(links, 2) if actions.BETWEEN in self._question.cues else ():
            are_alike = (one.column, one.aspect) == (other.column, other.aspect) and not one.span.bits & other.span.bits
            if are_alike and is_range(one.literal, high := other.until or other.literal):
                for action in (actions.BETWEEN, analysis.OUTSIDE):
                    self._add_filter(action, [one, other], one.literal, high)
        for position, (item, naming) in enumerate(zip(self._items, self._namings, strict=True)):
            is_named = naming.strength >= Strength.PART and analysis.IS not in self._offered
            if item.column and is_named and item.column.by_value[None]:
                span = Span(naming.positions[-1], naming.positions[-1] + 1)
                for action in actions.BLANKS:
                    self._add_filter(action, [Link(LinkKind.UNKNOWN, span, position, "", 0)])

    def _add_comparisons(self, link: Link) -> None:
        """With a value, or with a period. What is after a period is after its end."""
        if link.until:
            for action in (actions.BETWEEN, analysis.OUTSIDE):
                self._add_filter(action, [link], link.literal, link.until)
        else:
            self._add_filter(actions.EQUALS, [link], link.literal)
            if actions.DIFFERS in self._question.cues:
                self._add_filter(actions.DIFFERS, [link], link.literal)
        before = (word for word in reversed(self._question.words[: link.span.start]) if word not in _BEFORE_A_DATE)
        is_since = next(before, "") == "since"  # It includes its day.
        for action in actions.BOUNDS[is_since:] if isinstance(link.literal, Bound) else ():
            from_the_end = action.function and action.function.name in (filters.greater.name, filters.at_most.name)
            self._add_filter(action, [link], link.until if link.until and from_the_end else link.literal)

    def _add_filter(self, action: Action, links: Sequence[Link], *literals: Literal) -> None:
        if action not in self._offered:
            return
        position, spans, aspect = links[0].column, tuple(sorted(link.span for link in links)), links[0].aspect
        column = self._items[position].column
        assert column and action.function
        passing = action.function.run(read_aspect(column, aspect), *literals) & column.body
        kind = max(link.kind for link in links)
        self._add(action, position, spans, literals=literals, link_kind=kind, passing=passing, aspect=aspect)

    def _add_unspoken_filters(self) -> None:
        """Those whose value need not stand in the question: "women", "unpaid", "out of stock", "overdue"."""
        if analysis.IS not in self._offered:
            return
        linked = {(c.position, words(str(c.literals[0]))) for c in self.choices if c.action is actions.EQUALS}
        tests: list[tuple[Action, int, tuple[Literal, ...]]] = []
        for position, value in self._values:
            if (position, words(str(value))) not in linked:  # Nor may a look-alike of a linked value be chosen.
                negations = [] if self._items[position].is_flag else [analysis.IS_NOT]
                tests += [(action, position, (value,)) for action in (analysis.IS, *negations)]
        for action in (*analysis.SIGNS, *analysis.TENSES):
            literal = 0.0 if action in analysis.SIGNS else Ago(0, "day")
            tests += [(action, at, (literal,)) for at in self._suited(action) if not self._items[at].few_values]
        blank = [at for at, item in enumerate(self._items) if item.column and item.column.by_value[None]]
        tests += [(action, position, ()) for action in actions.BLANKS for position in blank]
        for action, position, literals in tests:
            column = self._items[position].column
            assert column and action.function
            if action in self._offered or action in actions.BLANKS:
                passing = action.function.run(column, *literals) & column.body
                self._append(action, position, literals=literals, passing=passing)

    def _add_reasons_to_decline(self) -> None:
        question = self._question
        content = [i for i, word in enumerate(question.words) if word and word not in STOP_WORDS - {"why"}]
        for action in self._in_slot(Slot.DECLINE):
            if action not in (analysis.MISSING, analysis.UNSUPPORTED):
                self._add(action)
                continue
            for i in content:
                self._add(action, NO_ITEM, (Span(i, i + 1),), literals=(question.tokens[i],))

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

    def _add_uses(self) -> None:
        for action in self._in_slot(Slot.USE):
            if action.takes_column:
                for position, item in enumerate(self._items):
                    if item.column and item.purpose is Purpose.PLAIN and _is_comparable(action, item):
                        self._add(action, position)
            elif not action.takes_number:
                self._add(action)
            for span, number in self._numbers if action.takes_number else ():
                is_rank = number.is_integer() and 2 <= number <= _MAX_LIMIT
                if is_rank or not (action.limited or action.selection):
                    self._add(action, NO_ITEM, (span,), literals=(number,))

    def _numbers_in(self, mentioned: Sequence[Quantity]) -> Iterator[tuple[Span, float]]:
        for quantity in mentioned:
            if isinstance(quantity.value, float) and self._question.words[quantity.span.start] not in _SMALL_WORDS:
                yield from ((quantity.span, number) for number in for_any_figure(self._question, quantity))


def _is_comparable(use: Action, item: Item) -> bool:
    """Text is compared only for sameness."""
    return use.sign in ("=", "!=") or bool(item.column and item.column.kind in actions.ORDERED and not item.few_values)


def _suits(action: Action, item: Item) -> bool:
    if not item.column:
        return action is actions.SHOW_ALL
    is_key = item.is_serial or item.purpose in (Purpose.IDENTITY, Purpose.REFERENCE)
    adds_up_a_key = action.kinds == NUMERIC and is_key
    return item.column.kind in action.kinds and not adds_up_a_key
