"""What the dual loop adds to a training step. Each piece returns a loss that is summed over its questions."""

import math
from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np
import torch
from torch import Tensor

from executors.language.interpreter import interpret
from executors.tables.table import Table
from nlprog.decoding.beam import beam_search
from nlprog.decoding.parser import Parser
from nlprog.dual.inventing import answer_of
from nlprog.dual.models import Pair, QuestionModels
from nlprog.encoding.expressing import express
from nlprog.encoding.inputs import Input
from nlprog.encoding.packing import pack_questions, pack_tries
from nlprog.encoding.tries import Trie
from nlprog.policy.trie_scores import TrieScores
from nlprog.search.grammar import Grammar
from nlprog.search.graph import Graph, Route
from nlprog.search.linker import table_graph
from nlprog.training.dual_config import DualConfig
from nlprog.training.judge import Judge
from nlprog.training.objectives import Rollout
from nlprog.training.problem import Problem
from nlprog.training.step import Attempt, attempt, in_context, score_memories
from nlprog.training.trainer import Trainer

_CONTENDERS = 4
"""Programs per question that the generator judges."""
_MIN_SHARE = 0.01
_SHARPNESS = 2.0
_DOUBT = 3
"""An unlabelled question counts for its best program's share, to this power."""
_BLANKS = 0.2
"""The share of an unlabelled question's tokens that are hidden while it is learnt."""
_GUESSED_WEIGHT = 0.5
"""What a guessed program is worth to the generator, beside one that gave a known answer."""
_TWINS = 1 / 8
"""The share of drawn programs that get two questions. The generator learns from these: each is the other's baseline."""
_TEMPERATURE = 0.5
_FLOOR = -7.0
"""The log-probability of recovering a program that its question cannot express."""
_GENERATOR_RATE = 0.03
"""Policy gradient's weight beside maximum likelihood, which keeps the generator's English from drifting."""


class DualLosses:
    def __init__(self, config: DualConfig, parser: Parser, models: QuestionModels) -> None:
        self.config, self.parser, self.policy, self.models = config, parser, parser.policy, models
        self.metrics: dict[str, float] = {}

    def reward_reconstruction(self, rollout: Rollout, problems: Sequence[Problem]) -> Rollout:
        """The auxiliary reward: 1 for the remembered program that best explains the question, and less for others."""
        if not (self.config.reconstruction and rollout.inside.numel()):
            return rollout
        shares, places = rollout.inside.topk(min(_CONTENDERS, rollout.inside.shape[1]))
        contends = shares >= _MIN_SHARE
        contends &= contends.sum(1, keepdim=True) > 1
        rows, columns = contends.nonzero()[:, 0], places[contends]
        judged = zip(rows.tolist(), columns.tolist(), strict=True)
        pairs = [_pair(problems[i].input, problems[i].memory.programs[j]) for i, j in judged]
        verdicts = torch.full_like(rollout.inside, torch.nan)
        verdicts[rows, columns] = verdicts.new_tensor(self.models.judge(pairs))
        best = verdicts.nan_to_num(-torch.inf).amax(1, keepdim=True)
        # A program that was too unlikely to be judged counts as the worst that was.
        gaps = (verdicts - best).nan_to_num(0.0)
        auxiliary = self.config.reconstruction * torch.where(verdicts.isnan(), gaps.amin(1, keepdim=True), gaps)
        inside = rollout.inside * auxiliary.clamp(min=-30).exp()
        return replace(rollout, inside=inside / inside.sum(1, keepdim=True).clamp(min=1e-30), log_auxiliary=auxiliary)

    def supervise(self, tried: Attempt, problems: Sequence[Problem], *, looping: bool) -> Tensor:
        """Teach them one rewarded program per question, and tie the two directions together (Xia et al. 2017)."""
        rollout, chosen = tried.rollout, list[tuple[Pair, Tensor]]()
        drawn = torch.multinomial(rollout.inside + 1e-30, 1)[:, 0].tolist() if rollout.inside.numel() else []
        for i, (problem, rewards) in enumerate(zip(problems, rollout.rewards.tolist(), strict=True)):
            if programs := problem.memory.programs:
                j = min(drawn[i], len(programs) - 1)
                chosen.append((_pair(problem.input, programs[j]), rollout.memory[i, j]))
            elif max(rewards) > 0:
                j = rewards.index(max(rewards))
                chosen.append((_pair(problem.input, tried.routes[i][j]), rollout.samples[i, j]))
            else:
                continue
            (graph, program), _ = chosen[-1]
            if not problem.answer.matches(interpret(program, graph.table)):
                chosen.pop()  # Partial credit does not make it mean what the question does.
        if not chosen:
            return rollout.rewards.new_zeros(())
        pairs, prior = [pair for pair, _ in chosen], self.models.prior
        for graph, program in pairs:
            prior.count(program, graph.table)
        backward = self.models.reconstruction(pairs)
        loss = -backward.sum()
        self.metrics["dual/reconstruction"] = backward.mean().item()
        if self.config.regularizer or self.config.invents:
            fluency = self.models.fluency([graph for graph, _ in pairs])
            loss = loss - fluency.sum()
            if looping and self.config.regularizer:
                priors = backward.new_tensor([prior.log_prob(program, graph.table) for graph, program in pairs])
                gap = fluency.detach() + torch.stack([forward for _, forward in chosen]) - priors - backward
                loss = loss + self.config.regularizer * gap.square().sum()
                self.metrics["dual/gap"] = gap.abs().mean().item()
        return loss

    def question_loop(self, inputs: Sequence[Input]) -> Tensor:
        """Question → program → question: the gradient of the log of the beam's expected reward, for both models.

        The reward is exp(critic × their verdict). The beam is made without dropout and learnt with noise,
        and doubtful questions count for little. Otherwise the parser only grows surer of its mistakes.
        """
        policy, critic = self.policy, self.config.critic
        with torch.no_grad():
            beams = beam_search(policy.eval(), policy.read(pack_questions(inputs)), inputs, _CONTENDERS)
        policy.train()
        pairs = [(c.graph, c.program) for beam in beams if beam[1:] for c in beam]
        verdicts = iter(self.models.judge(pairs) if critic else [0.0] * len(pairs))
        scores = torch.nn.utils.rnn.pad_sequence(
            [torch.tensor([c.log_prob + critic * (next(verdicts) if beam[1:] else 0) for c in beam]) for beam in beams],
            batch_first=True,
            padding_value=-torch.inf,
        )
        weights = (_SHARPNESS * scores).softmax(1).to(policy.device)
        tries = [
            Trie(beam[0].prefix.lineage()[0], [c.route for c in beam], [p for c in beam for p in c.prefix.lineage()])
            for beam in beams
        ]
        log_probs = TrieScores(
            policy, policy.read(pack_questions(list(map(_with_blanks, inputs)))), pack_tries(tries)
        ).log_probs
        sure = scores.softmax(1).amax(1).to(policy.device)
        loss = -(sure**_DOUBT * (weights * log_probs.masked_fill(weights == 0, 0.0)).sum(1)).sum()
        self.metrics["dual/overruled"] = (scores.argmax(1) > 0).float().mean().item()
        if critic:
            drawn = torch.multinomial(weights, 1)[:, 0].tolist()
            rebuilt = [(beam[j].graph, beam[j].program) for beam, j in zip(beams, drawn, strict=True)]
            loss = loss - _GUESSED_WEIGHT * self.models.reconstruction(rebuilt).sum()
        return self.config.question_loop * loss

    def program_loop(self, tables: Sequence[Table], grammar: Grammar, trainer: Trainer, random: Random) -> Tensor:
        """Program → question → program, and on to the answer. The generator learns by REINFORCE from both ends."""
        config, models, objective, settings = self.config, self.models, trainer.objective, trainer.config.objective
        drawn = [(models.prior.draw(table, random), table) for table in tables]
        programs = [(program, table) for program, table in drawn if program]
        twins = math.ceil(len(programs) * _TWINS)
        programs += programs[len(programs) - twins :]
        if not programs:
            return self.policy.features.new_zeros(())
        problems, pairs = [], []
        for (program, table), question in zip(programs, models.write(programs, _TEMPERATURE), strict=True):
            item = self.parser.prepare(Graph(question, table, grammar))
            problems.append(Problem(item, answer_of(program, table), express(program, item)))
            pairs.append((table_graph(item.graph), program))
        tried = attempt(score_memories(self.policy, problems), problems, objective, settings, Judge())
        rollout = in_context(tried, problems, trainer.progress, trainer.reference).rollout
        recovered = rollout.memory[:, 0].clamp(min=_FLOOR)
        sampled = rollout.rewards.mean(1)
        same_answer = rollout.mass + (1 - rollout.mass) * sampled if objective.samples == "outside" else sampled
        parser_loss = config.three_task * objective.loss(rollout, settings) - config.program_loop * recovered
        self.metrics["dual/round_trip"] = same_answer.mean().item()

        pairs, recovered, same_answer = pairs[-2 * twins :], recovered[-2 * twins :], same_answer[-2 * twins :]
        with torch.no_grad():
            fluency = models.fluency([graph for graph, _ in pairs], spell_unknown=False)
            fluency /= fluency.new_tensor([len(graph.question.tokens) + 1 for graph, _ in pairs])
            rewards = config.program_loop * (fluency + recovered) - config.three_task * _FLOOR * same_answer
        generator = -_GENERATOR_RATE * (rewards - rewards.roll(twins)) * models.reconstruction(pairs)
        return (parser_loss * rollout.remembered.any(1)).sum() + generator.sum()


def _with_blanks(item: Input) -> Input:
    is_shown = (torch.rand(len(item.tokens.ids)) > _BLANKS).numpy()
    return item._replace(tokens=item.tokens._replace(ids=np.where(is_shown, item.tokens.ids, 0)))


def _pair(item: Input, route: Route) -> Pair:
    return table_graph(item.graph), item.graph.program(route)
