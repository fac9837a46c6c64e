"""A question and its table as the encoder's input: the question, then each header with one of its cells."""

from collections import Counter
from collections.abc import Iterable
from copy import copy
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

from executors.column import Column, Kind
from executors.errors import InputError
from executors.rows import pick
from executors.table import Table
from executors.text import TOKEN, fold
from nlprog.heap import table_cache
from nlprog.policy.features import MoveFeatures
from nlprog.search.graph import Graph
from nlprog.search.linking import LinkKind
from nlprog.search.question import Mention

_UNLINKED = LinkKind.UNKNOWN
_SEGMENTS = _QUESTION, _HEADER, _CELL = range(3)
_TRAITS = 2 * 3 * 3
TAG_SIZES = (
    len(_SEGMENTS) * len(LinkKind),
    len(_SEGMENTS) * len(Mention) * 2,
    1 + 3 * len(Kind) * 2,
    1 + _TRAITS,
)
"""Each token carries four tags: its link, its header match, its column's type and place, and its column's shape."""
_FIRST_TAG = np.array(list(accumulate(TAG_SIZES[:-1], initial=0)), np.uint8)
_HEADER_TOKENS = 8
_CELL_CHARACTERS = 100
POOLS = 3
"""A column is read from its own tokens, from the question's words for its header, and from those for its cells."""


class Vocabulary:
    """Splits words into the encoder's pieces, one word at a time so that spans stay aligned."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # A cell that says "[SEP]" is text.
        self.tokenizer = tokenizer
        specials = tokenizer.encode("").ids
        self.opening, self.closing = specials[:-1], specials[-1:]
        self.pieces = lru_cache(maxsize=1 << 17)(self._pieces)

    def _pieces(self, word: str) -> list[int]:
        return self.tokenizer.encode(f" {word}", add_special_tokens=False).ids[:_HEADER_TOKENS]

    @classmethod
    def learn(cls, graphs: Iterable[Graph], min_tables: int) -> "Vocabulary":
        """A vocabulary of the words used about at least `min_tables` tables. Rarer ones would only be memorised."""
        tokenizer = Tokenizer(models.WordLevel({}, "[UNK]"))
        tokenizer.normalizer = normalizers.Sequence(
            [normalizers.BertNormalizer(), normalizers.Replace(Regex(r"[0-9]"), "0")]
        )
        tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
        texts: dict[Table, list[str]] = {}
        for graph in graphs:
            texts.setdefault(graph.table, list(graph.table.by_name)).append(graph.question.text)
        counts: Counter[str] = Counter()
        for text in texts.values():
            counts.update(set(tokenizer.normalizer.normalize_str(" ".join(TOKEN.findall(" ".join(text)))).split()))
        known = ["[UNK]", *sorted(word for word, count in counts.items() if count >= min_tables)]
        tokenizer.model = models.WordLevel({word: i for i, word in enumerate(known)}, "[UNK]")
        return cls(tokenizer)


class Input:
    """Everything that the policy needs to know about one question. It holds no answer."""

    __slots__ = ("column_pools", "features", "graph", "question_length", "span_pools", "tags", "tokens")

    def __init__(self, graph: Graph, vocabulary: Vocabulary, cell_tokens: int, max_tokens: int) -> None:
        self.graph = graph
        self.features = MoveFeatures(graph)
        question, columns = graph.question, graph.table.columns
        tokens: list[int] = []
        tags: list[tuple[int, ...]] = []

        def add(pieces: list[int], segment: int, link: int, mention: int, flag: bool, *column_tags: int) -> None:
            tokens.extend(pieces)
            tag = (segment * len(LinkKind) + link, (segment * len(Mention) + mention) * 2 + flag, *column_tags)
            tags.extend([tag] * len(pieces))

        link_at = [_UNLINKED] * len(question.tokens)
        mention_at = [Mention.NONE] * len(question.tokens)
        best_links = {}
        for link in sorted(graph.links, key=lambda link: link.kind, reverse=True):
            best_links[link.column] = link
            link_at[link.span.start : link.span.end] = [link.kind] * (link.span.end - link.span.start)
        for mention, positions in sorted(graph.mentions):
            for position in positions:
                mention_at[position] = mention
        span_starts = {span.start for span in self.features.spans}

        add(vocabulary.opening, _QUESTION, _UNLINKED, 0, False, 0, 0)
        starts = [len(tokens)]
        for i, token in enumerate(question.tokens):
            add(vocabulary.pieces(token), _QUESTION, link_at[i], mention_at[i], i in span_starts, 0, 0)
            starts.append(len(tokens))

        self.question_length = len(tokens) + len(vocabulary.closing)
        room = (max_tokens - len(tokens) - len(vocabulary.closing)) // len(columns)
        if room < 2:
            raise InputError(f"{len(columns)} columns and this question do not fit the encoder's {max_tokens} tokens")
        column_starts = []
        for i, column in enumerate(columns):
            start = len(tokens)
            best = best_links.get(i)
            kind, mention = best.kind if best else _UNLINKED, graph.mentions[i][0]
            shape = 1 + (min(i, 2) * len(Kind) + column.kind) * 2 + (column is graph.table.label), 1 + _traits(column)
            if not i:
                add(vocabulary.closing, _HEADER, kind, mention, False, *shape)
            for word in TOKEN.findall(column.name):
                add(vocabulary.pieces(word), _HEADER, kind, mention, fold(word) in question.words, *shape)
            del tokens[start + min(room, _HEADER_TOKENS) :], tags[len(tokens) :]
            rows = (best.rows if best else 0) or column.body & ~column.blanks
            cell = "".join(pick(column.cells, rows & -rows))[:_CELL_CHARACTERS]
            pieces = [piece for word in TOKEN.findall(cell)[:cell_tokens] for piece in vocabulary.pieces(word)]
            add(pieces[: min(cell_tokens, start + room - len(tokens))], _CELL, kind, mention, False, *shape)
            column_starts.append(start)
        column_starts.append(len(tokens))
        if not tokens:  # Invisible characters have no pieces, and attention needs something to attend to.
            add([0], _QUESTION, _UNLINKED, 0, False, 0, 0)

        self.tokens = np.array(tokens, np.int32)
        self.tags = np.array(tags, np.uint8) + _FIRST_TAG
        self.column_pools = np.zeros((len(columns), POOLS, len(tokens)), bool)
        for i, (start, end) in enumerate(pairwise(column_starts)):
            self.column_pools[i, 0, start:end] = True
            for position in graph.mentions[i][1]:
                self.column_pools[i, 1, starts[position] : starts[position + 1]] = True
        for link in graph.links:
            if link.rows:
                self.column_pools[link.column, 2, starts[link.span.start] : starts[link.span.end]] = True
        self.span_pools = np.zeros((len(self.features.spans), POOLS, len(tokens)), bool)
        """A span is read from its own tokens, the two words before it, and the two after it."""
        for i, (start, end) in enumerate(self.features.spans):
            edges = (max(start - 2, 0), start, end, min(end + 2, len(question.tokens)))
            for pool, (low, high) in enumerate(pairwise(edges)):
                self.span_pools[i, pool, starts[low] : starts[high]] = True

    def shuffled(self, random: np.random.Generator) -> "Input":
        """A copy in which the encoder meets the columns in another order."""
        columns = self.column_pools[random.permutation(len(self.column_pools)), 0, self.question_length :]
        order = np.concatenate([np.arange(self.question_length), self.question_length + columns.nonzero()[1]])
        if len(order) != len(self.tokens):
            return self
        other = copy(self)
        other.tokens, other.tags = self.tokens[order], self.tags[order]
        other.column_pools, other.span_pools = self.column_pools[..., order], self.span_pools[..., order]
        return other


@table_cache(1 << 12)
def _traits(column: Column) -> int:
    """Whether the column has blanks, how much its values repeat, and which way it is sorted."""
    values = pick(column.values, column.body & ~column.blanks)
    keys = pick(column.keys, column.body & column.by_key.keyed)
    distinct = len(set(values))
    repeats = (distinct < len(values)) + (2 * distinct <= len(values))
    order = 0 if len(set(keys)) < 2 else 1 if keys == sorted(keys) else 2 if keys == sorted(keys, reverse=True) else 0
    return (bool(column.blanks & column.body) * 3 + repeats) * 3 + order
