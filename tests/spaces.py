"""A program space small enough to enumerate, and a policy on it."""

import numpy as np
import torch

from executors import SetAnswer, Table
from executors.language.operators.filters import equals
from executors.language.operators.outputs import count, select
from executors.language.operators.selections import argmax, next_
from nlprog.decoding.parser import Parser
from nlprog.encoding.packing import pack_prefixes, pack_questions
from nlprog.encoding.tries import Prefix, Trie
from nlprog.policy.config import PolicyConfig
from nlprog.search.grammar import Grammar
from nlprog.search.graph import Graph
from nlprog.training.problem import Problem

TABLE = Table(["Team", "Wins"], [["Ajax", "2"], ["Benfica", "3"], ["Celtic", "1"]])
GRAMMAR = Grammar(operators=(equals, select, count, argmax, next_), max_row_steps=2)
TINY = PolicyConfig(encoder="", width=16, scratch_layers=1, decoder_layers=1, scratch_min_tables=1, dropout=0.0)


def small_space(question="who won more than ajax?"):
    """A parser with uneven random weights, and its input for a question."""
    torch.manual_seed(0)
    graph = Graph(question, TABLE, GRAMMAR)
    parser = Parser.untrained(TINY, Grammar(), [graph])
    torch.nn.init.normal_(parser.policy.eval().feature_bias, std=0.3)
    return parser, parser.prepare(graph)


def problem(item, memory=()):
    return Problem(item, SetAnswer(["Benfica"]), Trie(Prefix(item), memory))


def step_by_step(parser, item):
    """Every program's log-probability, from one decoder call per prefix."""
    reading, found = parser.policy.read(pack_questions([item])), {}
    pending = [(Prefix(item), 0.0)]
    for prefix, sofar in pending:
        for slot, log_prob in enumerate(parser.policy(reading, pack_prefixes(np.array([0]), [prefix]))[0]):
            if prefix.is_output(slot):
                found[prefix.route_through(slot)] = sofar + log_prob
            else:
                pending.append((prefix.extend(slot), sofar + log_prob))
    return found
