"""Which moves are on offer. A dataset asks for some, and a model knows those that it was trained on."""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from executors.errors import InputError
from executors.language.operator import OPERATORS, Operator
from executors.tables.parts import Part
from nlprog.data.dataset import Dataset
from nlprog.linking.cues import Cues
from nlprog.search.relational import analysis
from nlprog.search.relational.actions import CORE, Action


@dataclass(frozen=True, kw_only=True)
class Grammar:
    operators: tuple[Operator, ...] = field(default_factory=lambda: tuple(OPERATORS.values()))
    """A graph lists its moves in this order."""
    actions: tuple[Action, ...] = ()
    """Those of sketches. A question is sketched if these are on offer and no operator is."""
    parts: tuple[Part, ...] = tuple(Part)
    max_row_steps: int = 3
    plain_select: bool = False
    """Programs are single SELECT statements that spell the question out: cells are matched and returned whole, each
    column is used once, and conditions and aggregates count even where they change nothing."""
    bind_numbers: bool = False
    """A number before a header, as in "50 units", is not compared with columns that the question does not name."""
    keep_ties: bool = False
    """The highest and the lowest may be asked for where all the rows tie. In training, such a step would be idle."""
    prefers_sketches: bool = False
    """A model that can sketch is offered that instead, as it is by `ask`."""

    @classmethod
    def of(cls, dataset: Dataset) -> "Grammar":
        if dataset.relational:
            return RELATIONAL if dataset.core_actions else EVERYDAY
        operators = tuple(dataset.operators or OPERATORS.values())
        return cls(
            operators=operators,
            max_row_steps=dataset.max_row_steps,
            plain_select=dataset.plain_select,
            prefers_sketches=dataset.prefers_sketches,
        )

    @property
    def sketches(self) -> bool:
        return bool(self.actions) and not self.operators

    @cached_property
    def cues(self) -> Cues:
        return Cues(self.actions if self.sketches else self.operators)

    @lru_cache(maxsize=64)  # noqa: B019 (grammars are few, and the caches of moves are quicker on the same object)
    def within(self, known: "Grammar") -> "Grammar":
        """This grammar, less any move that a model does not know, in that model's order and with all its actions."""
        if self.prefers_sketches and known.actions:
            return EVERYDAY.within(known)
        if not (known.actions if self.sketches else known.operators):
            subject = "databases" if self.sketches else "single tables"
            raise InputError(
                f"this model was not trained on questions about {subject}; fine-tune it on some with --init"
            )
        return replace(
            self,
            actions=known.actions if self.actions else (),
            operators=tuple(operator for operator in known.operators if operator in self.operators),
            parts=tuple(part for part in known.parts if part in self.parts),
            max_row_steps=min(self.max_row_steps, known.max_row_steps),
        )

    def including(self, *others: "Grammar") -> "Grammar":
        """What a model knows once it has also been trained on the others. Their new operators come last."""
        grammars = (self, *others)
        return Grammar(
            operators=tuple(dict.fromkeys(operator for grammar in grammars for operator in grammar.operators)),
            actions=tuple(dict.fromkeys(action for grammar in grammars for action in grammar.actions)),
            parts=tuple(dict.fromkeys(part for grammar in grammars for part in grammar.parts)),
            max_row_steps=max(grammar.max_row_steps for grammar in grammars),
        )


RELATIONAL = Grammar(operators=(), actions=CORE)
EVERYDAY = Grammar(operators=(), actions=analysis.ALL)
