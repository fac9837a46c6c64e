"""Words as the encoder's pieces."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

from executors.tables.table import Table
from executors.values.text import TOKEN
from nlprog.search.linker import AnyGraph

_MAX_PIECES = 8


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
        return self.tokenizer.encode(f" {word}", add_special_tokens=False).ids[:_MAX_PIECES]

    @classmethod
    def learn(cls, graphs: Iterable[AnyGraph], min_tables: int) -> "Vocabulary":
        """A vocabulary of the words used about at least `min_tables` tables. Rarer ones would only be memorised."""
        tokenizer = Tokenizer(models.WordLevel({}, "[UNK]"))
        tokenizer.normalizer = normalizers.Sequence(
            [normalizers.BertNormalizer(), normalizers.Replace(Regex(r"[0-9]"), "0")]
        )
        tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
        texts: dict[Table, list[str]] = {}
        for graph in graphs:
            texts.setdefault(graph.table, graph.headers).append(graph.question.text)
        counts: Counter[str] = Counter()
        for text in texts.values():
            counts.update(set(tokenizer.normalizer.normalize_str(" ".join(TOKEN.findall(" ".join(text)))).split()))
        known = ["[UNK]", *sorted(word for word, count in counts.items() if count >= min_tables)]
        tokenizer.model = models.WordLevel({word: i for i, word in enumerate(known)}, "[UNK]")
        return cls(tokenizer)
