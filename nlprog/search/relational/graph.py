"""The graph of sketches. A program is a route through it; the search and the decoder both walk it."""

from collections.abc import Iterator
from functools import reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

from executors.errors import ProgramError
from executors.language.interpreter import interpret
from executors.language.program import Program
from executors.tables.database import Database
from executors.values.types import Date, Denotation
from nlprog.linking.amounts import in_plain_numbers
from nlprog.linking.catalog import Catalog
from nlprog.linking.links import LinkKind, quantities
from nlprog.linking.names import Strength, find_names
from nlprog.linking.question import Question
from nlprog.linking.values import link_values
from nlprog.search.grammar import Grammar
from nlprog.search.graph import Route
from nlprog.search.relational import actions, analysis
from nlprog.search.relational.actions import Slot
from nlprog.search.relational.building import Builder
from nlprog.search.relational.choices import Offer
from nlprog.search.relational.relevance import relevant_items, relevant_values
from nlprog.search.relational.rules import may_end, may_filter, may_follow, may_group, may_use, open_slots
from nlprog.search.relational.sketch import Choice, Sketch

_CLEAR_LINKS = (LinkKind.VERBATIM_CELL, LinkKind.CELL)


class SketchGraph:
    """One question's choices on its database. It never sees the answer."""

    def __init__(self, question: str, database: Database, grammar: Grammar) -> None:
        self.question, self.table, self.grammar = Question(question, grammar.cues), database, grammar
        self.catalog = catalog = Catalog.of(database)
        mentioned = in_plain_numbers(self.question, quantities(self.question))
        namings = find_names(self.question, catalog.items)
        links = link_values(self.question, mentioned, catalog.items, namings)
        kept = {old: new for new, old in enumerate(relevant_items(catalog, namings, links))}
        self.items, self.namings = [catalog.items[i] for i in kept], [namings[i] for i in kept]
        self.links = [link._replace(column=kept[link.column]) for link in links if link.column in kept]
        self.table_items = {item.table: i for i, item in enumerate(self.items) if not item.column}
        self.values = relevant_values(self.items, self.namings) if analysis.IS in grammar.actions else []
        """Those that may be chosen without standing in the question, each with its column's position."""
        offer = Offer(self.question, self.items, self.namings, grammar.actions, self.values)
        self.moves = offer.add_all(catalog, self.links, mentioned)
        self.root = Sketch()
        self.in_slot = [[choice for choice in self.moves if choice.action.slot is slot] for slot in Slot]
        self.searched = [[c for c in choices if c.action.is_searched] for choices in self.in_slot]
        self.name_topics = _longest({naming.tokens for naming in self.namings if naming.strength is Strength.PHRASE})
        """The tokens of each table or column that the question clearly names, as bits."""
        plain = sum(1 << i for i, word in enumerate(self.question.words) if self.question.is_plain(word))
        values = {link.span.bits for link in self.links if link.kind in _CLEAR_LINKS and link.span.bits & ~plain}
        values |= {link.span.bits for link in self.links if self._is_quoted(link.span.start)}
        values |= {quantity.span.bits for quantity in mentioned if not quantity.spelled}
        values |= {link.span.bits for link in self.links if link.aspect or isinstance(link.literal, Date)}
        named = sum(self.name_topics)
        self.value_topics = _longest({bits for bits in values if bits & ~named})
        """Likewise, of each value that it clearly gives."""
        self._content = sum(1 << i for i, word in enumerate(self.question.words) if word) & ~plain
        for position in self.table_items.values():
            self._content &= ~self.namings[position].tokens
        self._slots = np.array([choice.action.slot for choice in self.moves], np.int8)
        self._tables = np.array([choice.item.table if choice.item else -1 for choice in self.moves], np.int16)

    @property
    def headers(self) -> list[str]:
        return [item.caption for item in self.catalog.items]

    def unused_topics(self, used_tokens: int) -> int:
        return len([topic for topic in self.value_topics if not topic & used_tokens])

    def claimed(self, sketch: Sketch) -> int:
        """The words that give its values, or name its columns and their tables, as bits."""
        words = sketch.used_tokens
        for choice in sketch.choices():
            assert choice.item
            words |= self.namings[choice.position].tokens | self.namings[self.table_items[choice.item.table]].tokens
            if choice.action is analysis.IS:
                alike = (
                    link for link in self.links if (link.column, link.literal) == (choice.position, *choice.literals)
                )
                words = reduce(or_, (link.span.bits for link in alike), words)
        return words

    def unexplained(self, sketch: Sketch) -> int:
        """The words that carry meaning and that it does not claim, as bits. A table's name needs no claiming."""
        return self._content & ~self.claimed(sketch)

    def is_last(self, index: int) -> bool:
        return self.moves[index].action.slot >= Slot.START

    def declines(self, index: int) -> bool:
        return self.moves[index].action.slot is Slot.DECLINE

    def after(self, sketch: Sketch, index: int) -> Sketch:
        return sketch.then(self.moves[index])

    def text_of(self, index: int) -> str:
        return self.moves[index].text(self.catalog.tables)

    def program(self, route: Route, builder: type[Builder] = Builder) -> Program:
        sketch, join = self.root, self.moves[route[-1]].join
        if not join:
            raise ProgramError("the question is declined")
        for index in route[:-1]:
            sketch = self.after(sketch, index)
        return builder(self.catalog, sketch, join).program()

    def result(self, sketch: Sketch, route: Route) -> Denotation:
        """Nothing if its arithmetic overflows, so that one such candidate does not stop a batch."""
        try:
            return interpret(self.program(route), self.table)
        except ProgramError:
            return ()

    def legal(self, sketch: Sketch) -> NDArray[np.bool_]:
        """[moves]: what `may_choose` says of each choice. Every sketch can be finished."""
        reach = self._reach(sketch)
        is_reached = np.array([*(reach >> table & 1 for table in range(len(self.catalog.tables))), 1], bool)
        is_open = open_slots(sketch)
        legal: NDArray[np.bool_] = np.array(is_open)[self._slots] & is_reached[self._tables]
        for slot in (slot for slot in Slot if is_open[slot]):
            legal[[choice.id for choice in self._barred(sketch, slot, self.in_slot[slot])]] = False
        if is_open[Slot.START]:
            legal[[start.id for start in self.starts(sketch)]] = True
        return legal

    def may_choose(self, sketch: Sketch, choice: Choice) -> bool:
        slot = choice.action.slot
        if not open_slots(sketch)[slot]:
            return False
        if slot is Slot.START:
            return any(start is choice for start in self.starts(sketch))
        return not choice.table_bit & ~self._reach(sketch) and not self._barred(sketch, slot, [choice])

    def allows(self, route: Route) -> bool:
        """Whether each of its choices may follow those before it."""
        sketch = self.root
        for index in route:
            if not self.may_choose(sketch, self.moves[index]):
                return False
            sketch = self.after(sketch, index)
        return self.is_last(route[-1])

    def starts(self, sketch: Sketch) -> Iterator[Choice]:
        """Those that reach all its tables, each by other keys than the ones before it."""
        seen = set()
        for start in self._covering(sketch):
            assert start.join
            if (way := (start.join.root, self.catalog.keys_used(start.join, sketch.tables))) not in seen:
                seen.add(way)
                yield start

    def _covering(self, sketch: Sketch) -> Iterator[Choice]:
        for start in self.in_slot[Slot.START]:
            if start.join and not sketch.tables & ~start.join.reach and start.join.root != sketch.owner:
                yield start

    def _reach(self, sketch: Sketch) -> int:
        """The tables that it may yet read, as bits."""
        if sketch.owner is not None:
            return self.catalog.usual_joins[sketch.owner].reach
        return reduce(or_, (start.join.reach for start in self._covering(sketch) if start.join), 0)

    def _barred(self, sketch: Sketch, slot: Slot, choices: list[Choice]) -> list[Choice]:
        """Those of an open slot's choices that make no sense. Of starts, only `starts` says which do."""
        match slot:
            case Slot.SHOW if sketch.shown:
                taken = [choice.id for choice in sketch.shown if not choice.second]
                return [choice for choice in choices if choice.id in taken or choice.action is actions.SHOW_ALL]
            case Slot.SECOND if sketch.latest:
                return [choice for choice in choices if not may_follow(sketch.latest, choice)]
            case Slot.FILTER if sketch.conditions:
                return [choice for choice in choices if not may_filter(sketch, choice)]
            case Slot.SCOPE:
                return [choice for choice in choices if not self.may_scope(sketch, choice)]
            case Slot.USE if sketch.measure:
                return [choice for choice in choices if not may_use(sketch, sketch.measure, choice)]
            case Slot.GROUP:
                return [choice for choice in choices if not may_group(sketch, choice)]
            case Slot.THEN:
                return [choice for choice in choices if not may_end(sketch, choice)]
        return choices if slot is Slot.START else []

    def may_scope(self, sketch: Sketch, scope: Choice) -> bool:
        if scope.action in analysis.COMPARISONS:
            are_plain = all(choice.action not in analysis.SHARES for choice in sketch.shown)
            return bool(sketch.pair) and are_plain and (sketch.aggregates or not scope.action.sign)
        if not scope.item:
            return len(sketch.conditions) > (scope.action is not actions.NEVER) and not sketch.aggregates
        reach = self.catalog.usual_joins[scope.item.table].reach
        needed = sketch.tables | scope.table_bit
        joins = (start.join for start in self.in_slot[Slot.START] if start.join and start.join.root != scope.item.table)
        shown = [each for choice in sketch.shown for each in (choice, choice.second) if each]
        return not any(choice.table_bit & ~reach for choice in shown) and any(not needed & ~j.reach for j in joins)

    def _is_quoted(self, position: int) -> bool:
        tokens = self.question.tokens
        return position > 0 and tokens[position - 1] in "\"“‘'" and self.question.words[position] not in ("s", "t")


def _longest(sets: set[int]) -> list[int]:
    """Those that overlap no longer one."""
    kept: list[int] = []
    for bits in sorted(sets, key=lambda bits: (-bits.bit_count(), bits)):
        if not any(bits & other for other in kept):
            kept.append(bits)
    return kept
