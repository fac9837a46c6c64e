"""Training the reranker, once the policy is trained."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from nlprog.decoding.beam import beam_search
from nlprog.decoding.parser import Parser
from nlprog.decoding.prediction import rerank
from nlprog.encoding.batch import pad
from nlprog.encoding.packing import pack_questions
from nlprog.policy.device import send
from nlprog.training.problem import Problem


def rerank_loss(parser: Parser, problems: Sequence[Problem]) -> tuple[Tensor, dict[str, float]]:
    """Per question, the negative log of the reranked beam's mass on right answers; 0 if the beam has none.

    The beam is made with dropout on. That makes the policy err on questions that it has learnt, as it will on new ones.
    """
    policy, inputs = parser.policy, [problem.input for problem in problems]
    with torch.no_grad():
        reading = policy.read(pack_questions(inputs))
        beams = beam_search(policy, reading, inputs)
    log_probs = rerank(parser, reading, beams).log_softmax(1)
    verdicts = [
        np.array([p.answer.matches(c.denotation) for c in beam]) for p, beam in zip(problems, beams, strict=True)
    ]
    right = send(pad(verdicts), policy.device)
    hopeful = right.any(1)
    loss = -log_probs.masked_fill(~right & hopeful[:, None], -torch.inf).logsumexp(1) * hopeful
    return loss, {"rerank/loss": loss.mean().item(), "rerank/beam_recall": hopeful.float().mean().item()}
