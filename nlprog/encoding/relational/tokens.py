"""A question and its database as the encoder's input: the question, then each table's name and its columns'."""

from collections.abc import Sequence

import numpy as np

from executors.errors import InputError
from executors.tables.column import Kind
from executors.values.text import TOKEN, fold
from nlprog.encoding.layout import Layout
from nlprog.encoding.token_tags import Segment
from nlprog.encoding.tokens import Tokens, column_pools, span_pools
from nlprog.encoding.vocabulary import Vocabulary
from nlprog.linking.links import LinkKind
from nlprog.linking.names import Strength
from nlprog.linking.question import Span
from nlprog.search.relational.graph import SketchGraph

_CAPTION_TOKENS = 8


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
        room = min((max_tokens - length) // len(graph.items), _CAPTION_TOKENS)
        if room < 2:
            raise InputError(f"{len(graph.items)} names and this question do not fit the encoder's {max_tokens} tokens")
        kinds, starts = {link.column: link.kind for link in self._links}, [length]
        for position in range(len(graph.items)):
            self._write_item(position, kinds.get(position, LinkKind.UNKNOWN), room)
            starts.append(len(self._ids))
        named = [naming.positions for naming in graph.namings]
        texts = [link for link in self._links if link.kind is not LinkKind.SPELLED_VALUE]
        return Tokens(
            np.array(self._ids, np.int32),
            np.array(self._tags, np.int16),
            length,
            column_pools(starts, word_starts, named, texts),
            span_pools(self._spans, word_starts, len(self._ids)),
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
