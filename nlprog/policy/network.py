"""The policy network: one encoder pass per question, then a distribution over the legal moves of any prefix.

The decoder keeps no state from step to step. It reads a prefix as a bag of moves, so a whole trie is one batch.
"""

from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from nlprog.encoding.batch import (
    POOLS,
    CandidateBatch,
    Flags,
    Integers,
    OptionBatch,
    PrefixBatch,
    QuestionBatch,
    RowNames,
    StepBatch,
)
from nlprog.policy.config import PolicyConfig
from nlprog.policy.device import send
from nlprog.policy.extras.architectures import Architectures, ExtraState
from nlprog.policy.extras.reranker import Reranker
from nlprog.policy.layers import Attend, Grid

NAMED_WEIGHTS = {
    "features": "features",
    "feature_bias": "features",
    "tags.weight": "tags",
    "column_parts.weight": "families",
    "column_parts.bias": "families",
    "column_operators.weight": "operators",
    "column_operators.bias": "operators",
    "span_operators.weight": "operators",
    "span_operators.bias": "operators",
    "reranker.features.weight": "reranker",
    "extras.reviewer.labels.weight": "operators",
    "extras.reviewer.labels.bias": "operators",
}
"""The weights whose rows have names, and the list of `RowNames` that names them."""


class Reading(NamedTuple):
    """A batch of questions after the encoder."""

    states: Tensor
    """[questions, tokens, width]"""
    summary: Tensor
    """[questions, width]"""
    keys_values: list[tuple[Tensor, Tensor]]
    """Per decoder layer, each [questions, heads, tokens, width / heads]"""
    mask: Tensor
    """[questions, 1, 1, tokens]"""
    arguments: Tensor
    """[questions, arguments, width]: a vector for each column as each family reads it, and two for each span."""
    move_features: Integers
    """[moves, 5]: rows of `Policy.features`."""
    move_arguments: Integers
    """[moves, 4]: the rows of `arguments` for each move's two columns and two spans."""
    move_bias: Tensor
    """[moves]: how well each move's operator, column and span suit each other."""
    first_move: Integers
    """[questions]: where each question's moves begin."""
    extras: ExtraState
    """What the optional architectures keep about the batch."""


class Policy(nn.Module):
    def __init__(self, config: PolicyConfig, encoder: Any, row_names: RowNames) -> None:
        super().__init__()
        self.config, self.encoder, self.row_names = config, encoder, row_names
        sizes = {table: len(names) for table, names in row_names.items()}
        width, words = config.width, encoder.get_input_embeddings()
        self.tags = nn.Embedding(sizes["tags"], words.embedding_dim)
        nn.init.normal_(self.tags.weight, std=0.002 if config.encoder else 0.02)
        self.narrow = (
            nn.Identity() if encoder.config.hidden_size == width else nn.Linear(encoder.config.hidden_size, width)
        )
        self.dropout = nn.Dropout(config.dropout)
        self.column = nn.Sequential(nn.Linear(POOLS * width, width), nn.GELU())
        self.span = nn.Sequential(nn.Linear(POOLS * width, width), nn.GELU())
        # Stored models fix these two names. They give `Reading.arguments`, and have nothing to do with parts of cells.
        self.column_parts = nn.Linear(width, sizes["families"] * width)
        self.span_parts = nn.Linear(width, 2 * width)
        self.column_operators = nn.Linear(width, sizes["operators"])
        self.span_operators = nn.Linear(width, sizes["operators"])
        self.span_columns = nn.Linear(width, width)
        self.features = nn.Parameter(0.3 * torch.randn(sizes["features"], width))
        self.feature_bias = nn.Parameter(torch.zeros(sizes["features"]))
        self.history = nn.Linear(2 * width, width)
        self.layers = cast(list[Attend], nn.ModuleList(Attend(width) for _ in range(config.decoder_layers)))
        self.norm = nn.LayerNorm(width)
        self.reranker = Reranker(width, words.embedding_dim, sizes["reranker"], config.dropout)
        self.extras = Architectures(config.extras, width, sizes["operators"])

    @property
    def device(self) -> torch.device:
        return self.features.device

    def read(self, batch: QuestionBatch) -> Reading:
        mask, tokens, tags = (
            self._tensor(batch.mask),
            self._tensor(batch.tokens).long(),
            self._tensor(batch.tags).long(),
        )
        tag_counts = torch.zeros(*tokens.shape, self.tags.num_embeddings, device=self.device).scatter_(2, tags, 1.0)
        embedded = self.encoder.get_input_embeddings()(tokens) + tag_counts @ self.tags.weight
        states = self.encoder(inputs_embeds=embedded, attention_mask=mask).last_hidden_state
        states = self.extras.refine(self.dropout(self.narrow(states)), batch)

        columns = self.column(self._pool(batch.column_pools, states))
        spans = self.span(self._pool(batch.span_pools, states))
        arguments = torch.cat([self.column_parts(columns).flatten(1), self.span_parts(spans).flatten(1)], 1)
        move_bias = self._move_bias(batch, columns, spans)
        summary = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        summary = self.extras.summarize(summary, columns[:, 1:], batch)
        states, mask, extras = self.extras.review(states, mask, summary)
        reading = Reading(
            states=states,
            summary=summary,
            keys_values=[layer.project(states) for layer in self.layers],
            mask=mask[:, None, None],
            arguments=arguments.unflatten(1, (-1, self.config.width)),
            move_features=batch.move_features,
            move_arguments=self._argument_rows(batch, columns.shape[1]),
            move_bias=move_bias,
            first_move=batch.move_counts.cumsum() - batch.move_counts,
            extras=extras,
        )
        return reading._replace(extras=self.extras.plan(extras, summary, batch, partial(self._score, reading)))

    def forward(self, reading: Reading, prefixes: PrefixBatch) -> Tensor:
        """[prefixes, slots]: the log-probability of each option, padded with -inf."""
        options = prefixes.options
        grid = Grid(options.questions, len(reading.summary), self.device)
        states = self._history(reading, prefixes.steps)
        for layer, keys_values in zip(self.layers, reading.keys_values, strict=True):
            states = layer(states, grid, keys_values, reading.mask)
        states = self.norm(states) * self.config.width**-0.5
        scores = self.extras.look_ahead(self._score(reading, states, options, grid), reading.extras, options)
        return Grid(options.states, len(options.questions), self.device).spread(scores, -torch.inf).log_softmax(1)

    def corrections(self, reading: Reading, candidates: CandidateBatch) -> Tensor:
        """[candidates]: what the reranker adds to each one's log-probability."""
        with torch.no_grad():
            programs = self._history(reading, candidates.steps)
            tokens, mask = self._tensor(candidates.result_tokens), self._tensor(candidates.result_mask)
            results = (self.encoder.get_input_embeddings()(tokens) * mask[..., None]).sum(1)
        grid, features = (
            Grid(candidates.steps.questions, len(reading.summary), self.device),
            self._tensor(candidates.features),
        )
        corrections: Tensor = self.reranker(grid, reading.states.detach(), reading.mask, programs, results, features)
        return corrections

    def _argument_rows(self, batch: QuestionBatch, columns: int) -> Integers:
        _, family, column, other_column, span, other_span = batch.move_arguments.astype(np.int64).T
        families = len(self.row_names["families"])
        as_second_column, first_span = families - 1, families * columns
        rows = [
            families * column + family,
            families * other_column + as_second_column,
            first_span + 2 * span,
            first_span + 2 * other_span + 1,
        ]
        return np.stack(rows, 1)

    def _move_bias(self, batch: QuestionBatch, columns: Tensor, spans: Tensor) -> Tensor:
        operator, _, column, _, span, _ = batch.move_arguments.T
        question = np.repeat(np.arange(len(batch.move_counts)), batch.move_counts)
        pairings = self.span_columns(spans) @ columns.mT * self.config.width**-0.5
        return (
            self._look_up(self.column_operators(columns), question, column, operator)
            + self._look_up(self.span_operators(spans), question, span, operator)
            + self._look_up(pairings, question, span, column)
        )

    def _score(self, reading: Reading, states: Tensor, options: OptionBatch, grid: Grid) -> Tensor:
        """[options]: a state's dot products with all the features and arguments come first, then each option's sum."""
        products = torch.cat(
            [states @ self.features.T + self.feature_bias, grid.gather(grid.spread(states) @ reading.arguments.mT)], 1
        ).float()
        moves = options.moves + reading.first_move[options.questions][options.states]
        arguments = len(self.features) + reading.move_arguments[moves]
        terms = np.concatenate([reading.move_features[moves], arguments, options.features], 1)
        terms += options.states[:, None] * products.shape[1]
        scores = products.flatten().gather(0, self._tensor(terms.ravel())).view(terms.shape).sum(1)
        return scores + reading.move_bias.gather(0, self._tensor(moves))

    def _history(self, reading: Reading, steps: StepBatch) -> Tensor:
        """[routes, width]: the question, the sum of the last step's vectors, and that of the earlier steps', mixed."""
        bags = self.features.new_zeros(2 * len(steps.questions), self.config.width)
        if len(steps.moves):
            question = steps.questions[steps.routes]
            moves = reading.first_move[question] + steps.moves
            features = np.concatenate([reading.move_features[moves], steps.features], 1)
            arguments = reading.move_arguments[moves] + question[:, None] * reading.arguments.shape[1]
            vectors = _sum_rows(self.features, self._tensor(features)) + _sum_rows(
                reading.arguments, self._tensor(arguments)
            )
            bags = bags.index_add(0, self._tensor(2 * steps.routes + steps.is_last), vectors)
        history: Tensor = self.history(bags.view(len(steps.questions), -1))
        return history + reading.summary.index_select(0, self._tensor(steps.questions))

    def _pool(self, pools: Flags, states: Tensor) -> Tensor:
        """[questions, 1 + items, POOLS * width]: the mean state in each pool. Item 0 stands for none."""
        weights = functional.pad(self._tensor(pools).float(), (0, 0, 0, 0, 1, 0))
        weights = weights / weights.sum(3, keepdim=True).clamp(min=1)
        return (weights.flatten(1, 2) @ states).view(*weights.shape[:2], -1)

    def _look_up(self, scores: Tensor, *indices: Integers) -> Tensor:
        return scores.flatten().float().gather(0, self._tensor(np.ravel_multi_index(indices, scores.shape)))

    def _tensor(self, array: Any) -> Tensor:
        return send(array, self.device)


def _sum_rows(vectors: Tensor, rows: Tensor) -> Tensor:
    return vectors.flatten(0, -2).index_select(0, rows.flatten()).view(*rows.shape, -1).sum(1)
