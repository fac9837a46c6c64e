"""A question and its table as the encoder's input: the question, then each header with one of its cells."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from executors.errors import InputError
from executors.tables.rows import pick
from executors.values.text import TOKEN, fold
from nlprog.encoding.batch import POOLS
from nlprog.encoding.layout import TagLayout
from nlprog.encoding.token_tags import PLACES, Segment, shape_of
from nlprog.encoding.vocabulary import Vocabulary
from nlprog.linking.links import Link, LinkKind
from nlprog.linking.question import Mention, Span
from nlprog.search.graph import Graph

_HEADER_TOKENS = 8
_CELL_CHARACTERS = 100
_SPAN_CONTEXT = 2
"""The words on each side of a span that are read with it."""


class Tokens(NamedTuple):
    """One question's share of a `QuestionBatch`, which describes the fields."""

    ids: NDArray[np.int32]
    tags: NDArray[np.int16]
    question_length: int
    column_pools: NDArray[np.bool_]
    span_pools: NDArray[np.bool_]
    tables: NDArray[np.int16] | None = None
    """In a database, whose tables count among its columns: the position of each one's table."""

    def shuffled(self, random: np.random.Generator) -> "Tokens":
        """A copy in which the encoder meets the columns in another order. They stay after their table's name."""
        length, places = self.question_length, random.permutation(len(self.column_pools))
        if self.tables is not None:
            places = np.lexsort((places, self.tables != np.arange(len(places)), places[self.tables]))
        order = np.concatenate([np.arange(length), length + self.column_pools[places, 0, length:].nonzero()[1]])
        if len(order) != len(self.ids):
            return self
        pools = self.column_pools[..., order], self.span_pools[..., order]
        return Tokens(self.ids[order], self.tags[order], length, *pools, self.tables)


class TokenWriter:
    """Lays out one question's tokens, each with its four tags."""

    def __init__(self, graph: Graph, spans: Sequence[Span], vocabulary: Vocabulary, layout: TagLayout) -> None:
        self._graph, self._spans, self._vocabulary, self._layout = graph, spans, vocabulary, layout
        self._ids: list[int] = []
        self._tags: list[tuple[int, ...]] = []
        self._outside_table = layout.no_column.item(), layout.no_shape.item()
        self._links = sorted(graph.links, key=lambda link: link.kind, reverse=True)
        """The best come last, so that they overwrite the others."""

    def write(self, cell_tokens: int, max_tokens: int) -> Tokens:
        columns = self._graph.table.columns
        word_starts = self._write_question()
        question_length = len(self._ids) + len(self._vocabulary.closing)
        room = (max_tokens - question_length) // len(columns)
        if room < 2:
            raise InputError(f"{len(columns)} columns and this question do not fit the encoder's {max_tokens} tokens")
        best_links, column_starts = {link.column: link for link in self._links}, [len(self._ids)]
        for position in range(len(columns)):
            self._write_column(position, best_links.get(position), room, cell_tokens)
            column_starts.append(len(self._ids))
        if not self._ids:  # Invisible characters have no pieces, and attention needs something to attend to.
            self._add([0], Segment.QUESTION, LinkKind.UNKNOWN, Mention.NONE, self._outside_table)
        ids, tags = np.array(self._ids, np.int32), np.array(self._tags, np.int16)
        pools = column_pools(column_starts, word_starts, [at for _, at in self._graph.mentions], self._links)
        return Tokens(ids, tags, question_length, pools, span_pools(self._spans, word_starts, len(ids)))

    def _write_question(self) -> list[int]:
        """Returns where each word's pieces start, and then where the last one's end."""
        words = self._graph.question.tokens
        links, mentions = [LinkKind.UNKNOWN] * len(words), [Mention.NONE] * len(words)
        for link in self._links:
            links[link.span.start : link.span.end] = [link.kind] * (link.span.end - link.span.start)
        for mention, positions in sorted(self._graph.mentions):
            for position in positions:
                mentions[position] = mention
        self._add(self._vocabulary.opening, Segment.QUESTION, LinkKind.UNKNOWN, Mention.NONE, self._outside_table)
        starts, marked = [len(self._ids)], {span.start for span in self._spans}
        for i, word in enumerate(words):
            self._add(
                self._vocabulary.pieces(word), Segment.QUESTION, links[i], mentions[i], self._outside_table, i in marked
            )
            starts.append(len(self._ids))
        return starts

    def _write_column(self, position: int, link: Link | None, room: int, cell_tokens: int) -> None:
        """Its header, then its linked cell or else its first, in at most `room` tokens."""
        graph, vocabulary, start = self._graph, self._vocabulary, len(self._ids)
        column, mention = graph.table.columns[position], graph.mentions[position][0]
        kind = link.kind if link else LinkKind.UNKNOWN
        column_tags = (
            self._layout.column.item(min(position, len(PLACES) - 1), column.kind, int(column is graph.table.label)),
            self._layout.shape.item(*shape_of(column)),
        )
        if position == 0:
            self._add(vocabulary.closing, Segment.HEADER, kind, mention, column_tags)
        for word in TOKEN.findall(column.name):
            self._add(
                vocabulary.pieces(word), Segment.HEADER, kind, mention, column_tags, fold(word) in graph.question.words
            )
        header_end = start + min(room, _HEADER_TOKENS)
        del self._ids[header_end:], self._tags[header_end:]

        rows = link.rows if link and link.rows else column.body & ~column.blanks
        cell = "".join(pick(column.cells, rows & -rows))[:_CELL_CHARACTERS]
        pieces = [piece for word in TOKEN.findall(cell)[:cell_tokens] for piece in vocabulary.pieces(word)]
        self._add(pieces[: min(cell_tokens, start + room - len(self._ids))], Segment.CELL, kind, mention, column_tags)

    def _add(
        self,
        pieces: list[int],
        segment: Segment,
        link: LinkKind,
        mention: Mention,
        column_tags: tuple[int, int],
        marked: bool = False,
    ) -> None:
        tags = self._layout.link.item(segment, link), self._layout.mention.item(segment, mention, int(marked))
        self._ids += pieces
        self._tags += [tags + column_tags] * len(pieces)


def column_pools(
    column_starts: list[int], word_starts: list[int], named: Sequence[Sequence[int]], links: Sequence[Link]
) -> NDArray[np.bool_]:
    """`named` has the question's words that name each column. The last of `column_starts` ends the input."""
    pools = np.zeros((len(column_starts) - 1, POOLS, column_starts[-1] or 1), bool)
    in_table, naming_header, naming_cells = pools.transpose(1, 0, 2)
    for column, (start, end) in enumerate(pairwise(column_starts)):
        in_table[column, start:end] = True
        for word in named[column]:
            naming_header[column, word_starts[word] : word_starts[word + 1]] = True
    for link in links:
        if link.rows:
            naming_cells[link.column, word_starts[link.span.start] : word_starts[link.span.end]] = True
    return pools


def span_pools(spans: Sequence[Span], word_starts: list[int], size: int) -> NDArray[np.bool_]:
    pools = np.zeros((len(spans), POOLS, size), bool)
    for span, (start, end) in enumerate(spans):
        edges = (max(start - _SPAN_CONTEXT, 0), start, end, min(end + _SPAN_CONTEXT, len(word_starts) - 1))
        for pool, (low, high) in enumerate(pairwise(edges)):
            pools[span, pool, word_starts[low] : word_starts[high]] = True
    return pools
