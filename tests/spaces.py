"""A program space small enough to enumerate, and a policy on it."""

import numpy as np
import torch

from executors import SetAnswer, Table
from nlprog.policy.config import PolicyConfig
from nlprog.policy.prefix import Prefix, Trie
from nlprog.policy.store import new_policy
from nlprog.search.grammar import Grammar
from nlprog.search.graph import Graph
from nlprog.training.step import Problem

TABLE = Table(["Team", "Wins"], [["Ajax", "2"], ["Benfica", "3"], ["Celtic", "1"]])
GRAMMAR = Grammar(operators=frozenset({"equals", "argmax", "next", "select", "count"}), max_row_steps=2)
TINY = PolicyConfig(encoder="", width=16, scratch_layers=1, decoder_layers=1, scratch_min_tables=1, dropout=0.0)


def small_space(question="who won more than ajax?"):
    """A policy with uneven random weights, and its input for a question."""
    torch.manual_seed(0)
    graph = Graph(question, TABLE, GRAMMAR)
    policy = new_policy(TINY, [graph]).eval()
    torch.nn.init.normal_(policy.feature_bias, std=0.3)
    return policy, policy.prepare(graph)


def problem(item, memory=()):
    return Problem(item, SetAnswer(["Benfica"]), Trie(Prefix(item.features), memory))


def step_by_step(policy, item):
    """Every program's log-probability, from one decoder call per prefix."""
    reading, found = policy.read([item]), {}
    pending = [(Prefix(item.features), 0.0)]
    for prefix, sofar in pending:
        for slot, log_prob in enumerate(policy(reading, np.array([0]), [prefix])[0]):
            if prefix.is_output(slot):
                found[prefix.route_through(slot)] = sofar + log_prob
            else:
                pending.append((prefix.extend(slot), sofar + log_prob))
    return found
