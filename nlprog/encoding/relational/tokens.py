"""A question and its database as the encoder's input: the question, then each table's name and its columns'."""

from collections.abc import Sequence

import numpy as np

from executors.errors import InputError
from executors.tables.column import Kind
from executors.values.text import TOKEN, fold
from nlprog.encoding.batch import POOLS
from nlprog.encoding.layout import Layout
from nlprog.encoding.token_tags import Segment
from nlprog.encoding.tokens import Tokens, column_pools, span_pools
from nlprog.encoding.vocabulary import Vocabulary
from nlprog.linking.catalog import is_affirmative
from nlprog.linking.links import LinkKind
from nlprog.linking.names import Strength
from nlprog.linking.question import Span
from nlprog.search.relational.graph import SketchGraph

_CAPTION_TOKENS, _VALUE_TOKENS = 12, 4


class SchemaWriter:
    """Lays out one question's tokens, each with its four tags."""

    def __init__(self, graph: SketchGraph, spans: Sequence[Span], vocabulary: Vocabulary, layout: Layout) -> None:
        assert layout.sketch_tags
        self._graph, self._spans, self._vocabulary = graph, spans, vocabulary
        self._common, self._rows = layout.tags, layout.sketch_tags
        self._ids: list[int] = []
        self._tags: list[tuple[int, ...]] = []
        self._links = sorted(graph.links, key=lambda link: link.kind, reverse=True)
        """The best come last, so that they overwrite the others."""

    def write(self, max_tokens: int) -> Tokens:
        graph, word_starts = self._graph, self._write_question()
        length = len(self._ids)
        values = [(position, value, self._value_pieces(position, value)) for position, value in graph.values]
        room = min(
            (max_tokens - length - sum(len(pieces) for *_, pieces in values)) // len(graph.items), _CAPTION_TOKENS
        )
        if room < 2:
            raise InputError(f"{len(graph.items)} names and this question do not fit the encoder's {max_tokens} tokens")
        kinds, starts = {link.column: link.kind for link in self._links}, [length]
        places = []
        for position in range(len(graph.items)):
            self._write_item(position, kinds.get(position, LinkKind.UNKNOWN), room)
            caption = slice(starts[-1], len(self._ids))
            places += [(caption, self._write_value(*each)) for each in values if each[0] == position]
            starts.append(len(self._ids))
        named = [naming.positions for naming in graph.namings]
        texts = [link for link in self._links if link.kind is not LinkKind.SPELLED_VALUE]
        value_pools = np.zeros((len(places), POOLS, len(self._ids)), bool)
        for pools, (caption, value_tokens) in zip(value_pools, places, strict=True):
            pools[0, caption] = pools[1, value_tokens] = True
        return Tokens(
            np.array(self._ids, np.int32),
            np.array(self._tags, np.int16),
            length,
            column_pools(starts, word_starts, named, texts),
            np.concatenate([span_pools(self._spans, word_starts, len(self._ids)), value_pools]),
            np.array([graph.table_items[item.table] for item in graph.items], np.int16),
        )

    def _write_question(self) -> list[int]:
        """Returns where each word's pieces start, and then where the last one's end."""
        graph, words = self._graph, self._graph.question.tokens
        links, strengths = [LinkKind.UNKNOWN] * len(words), np.zeros((len(words), 2), int)
        for link in self._links:
            links[link.span.start : link.span.end] = [link.kind] * (link.span.end - link.span.start)
        for item, naming in sorted(zip(graph.items, graph.namings, strict=True), key=lambda pair: pair[1].strength):
            strengths[naming.positions, int(not item.column)] = naming.strength
        self._add_word(self._vocabulary.opening, LinkKind.UNKNOWN, Strength.NONE, Strength.NONE)
        starts = [len(self._ids)]
        for word, link_kind, strength in zip(words, links, strengths.tolist(), strict=True):
            self._add_word(self._vocabulary.pieces(word), link_kind, *strength)
            starts.append(len(self._ids))
        return starts

    def _add_word(self, pieces: list[int], link: LinkKind, of_column: int, of_table: int) -> None:
        common = self._common
        tags = common.link.item(Segment.QUESTION, link), self._rows.word.item(of_column, of_table)
        self._ids += pieces
        self._tags += [(*tags, common.no_column.item(), common.no_shape.item())] * len(pieces)

    def _value_pieces(self, position: int, value: str | float) -> list[int]:
        """However a flag is spelled, it reads as yes or no."""
        text = ("yes" if is_affirmative(value) else "no") if self._graph.items[position].is_flag else str(value)
        pieces = [piece for word in TOKEN.findall(text)[:_VALUE_TOKENS] for piece in self._vocabulary.pieces(word)]
        return pieces[:_VALUE_TOKENS] or [0]

    def _write_value(self, position: int, value: str | float, pieces: list[int]) -> slice:
        """Returns where it stands."""
        kinds = [link.kind for link in self._links if link.column == position and link.literal == value]
        kind = kinds[-1] if kinds and not self._graph.items[position].is_flag else LinkKind.UNKNOWN
        link, of_column = self._common.link.item(Segment.CELL, kind), self._tags[-1][3]
        for place, piece in enumerate(pieces):
            own = self._rows.value.item(int(not place), int(kind is not LinkKind.UNKNOWN))
            self._ids.append(piece)
            self._tags.append((link, own, self._common.no_column.item(), of_column))
        return slice(len(self._ids) - len(pieces), len(self._ids))

    def _write_item(self, position: int, link: LinkKind, room: int) -> None:
        graph, rows, item = self._graph, self._rows, self._graph.items[position]
        pieces = [] if item.column else [(piece, False) for piece in self._vocabulary.closing]
        for word in TOKEN.findall(item.caption):
            pieces += [(piece, fold(word) in graph.question.words) for piece in self._vocabulary.pieces(word)]
        for place, (piece, is_asked) in enumerate(pieces[:room] or [(0, False)]):
            self._ids.append(piece)
            self._tags.append(
                (
                    self._common.link.item(Segment.HEADER, link),
                    rows.caption.item(int(not item.column), graph.namings[position].strength, int(is_asked)),
                    rows.item.item(item.purpose, item.column.kind if item.column else Kind.TEXT, int(not place)),
                    rows.table.item(graph.namings[graph.table_items[item.table]].strength, int(item.repeats)),
                )
            )
