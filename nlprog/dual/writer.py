"""The network that writes questions: an LSTM that picks each word from its lexicon or copies it from its prompt.

It is told which prompt words it has already said, and which one follows the last that it said. So it copies whole
names, once each, after very few examples.
"""

from collections.abc import Sequence
from math import inf, log
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from nlprog.dual.words import END, SILENT, UNKNOWN, Prompt
from nlprog.encoding.batch import pad
from nlprog.policy.device import send

MAX_WORDS = 30
_UNKNOWN_WORDS = 10_000
"""A word that is neither in the lexicon nor in the prompt gets this fraction of the unknown word's probability."""
_DROPOUT = 0.2


class _Encoded(NamedTuple):
    """A batch of prompts after the encoder."""

    ids: Tensor
    """[prompts, words, 2]"""
    states: Tensor
    """[prompts, words, width]"""
    real: Tensor
    arguments: Tensor
    """[prompts, words]: the program's columns and values, which a question should mention."""
    summary: Tensor


class Writer(nn.Module):
    def __init__(self, words: int, tags: int, width: int) -> None:
        super().__init__()
        self.words = nn.Parameter(0.3 * torch.randn(words, width))
        self.word_bias = nn.Parameter(torch.zeros(words))
        self.tags = nn.Parameter(0.3 * torch.randn(tags, width))
        self.summarize = nn.Linear(width, width)
        self.encode = nn.Sequential(nn.Linear(width, width), nn.GELU())
        self.lstm = nn.LSTM(width, width, batch_first=True)
        self.attend = nn.Linear(width, width + 2)
        self.mix = nn.Sequential(nn.Linear(3 * width, width), nn.GELU(), nn.LayerNorm(width), nn.Dropout(_DROPOUT))
        self.copy = nn.Linear(width, width + 3)

    def forward(
        self, prompts: Sequence[Prompt], targets: Sequence[NDArray[np.int64]], *, spell_unknown: bool = True
    ) -> Tensor:
        """[questions]: each target's log-probability. Without `spell_unknown`, all unknown words are one word."""
        encoded, device = self._read(prompts), self.words.device
        wanted = send(pad(list(targets)), device)
        real = send(pad([np.ones(len(target), bool) for target in targets]), device)
        previous = functional.pad(wanted[:, :-1], (1, 0), value=END)
        mixed, copies, _ = self._decode(encoded, previous, None)
        copied = (wanted[:, :, None] == encoded.ids.flatten(1)[:, None])[real]
        words, copies, wanted = self._word_logits(mixed[real]), copies[real], wanted[real]
        known = wanted < len(self.words)
        from_lexicon = words.gather(1, torch.where(known, wanted, UNKNOWN)[:, None])
        from_lexicon = from_lexicon - (~known * (log(_UNKNOWN_WORDS) * spell_unknown))[:, None]
        chosen = torch.cat([from_lexicon, copies.masked_fill(~copied, -inf)], 1).logsumexp(1)
        log_probs = chosen - torch.logaddexp(words.logsumexp(1), copies.logsumexp(1))
        return log_probs.new_zeros(len(prompts)).index_add(0, real.nonzero()[:, 0], log_probs)

    @torch.no_grad()
    def write(self, prompts: Sequence[Prompt], temperature: float) -> list[list[int]]:
        """Each question as choices for `Lexicon.spell`. At temperature 0 each is the likeliest."""
        encoded, size = self._read(prompts), len(self.words)
        options = torch.cat([torch.arange(size).to(encoded.ids).expand(len(prompts), -1), encoded.ids.flatten(1)], 1)
        previous, state, choices = options[:, END, None], None, list[Tensor]()
        ended = torch.zeros_like(previous, dtype=torch.bool)
        while len(choices) < MAX_WORDS and not ended.all():
            mixed, copies, state = self._decode(encoded, previous, state)
            logits = torch.cat([self._word_logits(mixed[:, 0]), copies[:, 0]], 1)
            logits[:, UNKNOWN : SILENT + 1] = -inf
            if not choices:
                logits[:, END] = -1e3
            choice = (
                torch.multinomial((logits / temperature).softmax(1), 1) if temperature else logits.argmax(1, True)
            ).masked_fill(ended, END)
            choices.append(choice)
            previous, ended = options.gather(1, choice), choice == END
        return [[choice for choice in row if choice != END] for row in torch.cat(choices, 1).tolist()]

    def _read(self, prompts: Sequence[Prompt]) -> _Encoded:
        fields = send(pad([prompt.fields for prompt in prompts]), self.words.device)
        ids, arguments, tags = fields[..., :2], fields[..., 2].bool(), fields[..., 3:]
        real = ids[..., 0] != END
        tag_vectors = functional.embedding_bag(tags.flatten(0, 1), self.tags, mode="sum").view(*real.shape, -1)
        states = self._embed(ids[..., 0]) + tag_vectors
        steps = (ids[..., 0] == SILENT).to(states)[:, None]
        summary = self.summarize(steps @ states)
        return _Encoded(ids, states + self.encode(states + summary), real, arguments, summary)

    def _decode(
        self, encoded: _Encoded, previous: Tensor, state: tuple[tuple[Tensor, Tensor], Tensor] | None
    ) -> tuple[Tensor, Tensor, tuple[tuple[Tensor, Tensor], Tensor]]:
        """After each of `previous`: the decoder's output, and the logit of copying each form of each prompt word."""
        ids, states = encoded.ids[:, None], encoded.states
        just_said = ((previous[..., None] == ids[..., 0]) | (previous[..., None] == ids[..., 1])) & encoded.real[
            :, None
        ]
        heard = just_said.to(states)
        said = (heard.cumsum(1) + (state[1] if state else 0)).clamp(max=1)
        follows = functional.pad(heard[..., :-1], (1, 0))
        inputs = self._embed(previous) + _mean(heard, states) + encoded.summary
        hidden, recurrent = self.lstm(inputs, state and state[0])

        def point(query: Tensor) -> Tensor:
            width = states.shape[2]
            scores: Tensor = query[..., :width] @ states.mT * width**-0.5
            scores = scores + (2 + query[..., width, None]) * follows + (query[..., width + 1, None] - 2) * said
            return scores

        attention = point(self.attend(hidden)).masked_fill(~encoded.real[:, None], -inf).softmax(2)
        unsaid = _mean((1 - said) * encoded.arguments[:, None], states)
        mixed = self.mix(torch.cat([hidden, attention @ states, unsaid], 2))
        query = self.copy(mixed)
        plain = point(query).masked_fill(ids[..., 0] <= SILENT, -1e4)
        copies = torch.stack([plain, plain + query[..., -1:] - 2], 3).flatten(2)
        return mixed, copies.float(), (recurrent, said[:, -1:])

    def _embed(self, ids: Tensor) -> Tensor:
        return functional.embedding(torch.where(ids < len(self.words), ids, UNKNOWN), self.words)

    def _word_logits(self, mixed: Tensor) -> Tensor:
        return functional.linear(mixed * 0.3, self.words, self.word_bias).float()


def _mean(weights: Tensor, states: Tensor) -> Tensor:
    return weights / weights.sum(2, keepdim=True).clamp(min=1) @ states
