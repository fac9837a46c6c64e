from collections import Counter

import msgspec
import pytest
import torch

from nlprog.decoding.beam import beam_search
from nlprog.decoding.prediction import predict, rerank
from nlprog.encoding.packing import pack_questions
from nlprog.policy.device import choose_device, mixed_precision
from nlprog.search.grammar import Grammar
from nlprog.search.graph import Graph
from nlprog.training.reranking import rerank_loss
from nlprog.training.step import score_memories
from tests.spaces import problem, small_space, step_by_step


def test_the_probabilities_of_all_programs_sum_to_one():
    exact = step_by_step(*small_space())
    assert len(exact) > 15
    assert torch.stack(list(exact.values())).exp().sum().item() == pytest.approx(1, abs=1e-5)


def test_trie_scores_equal_step_by_step_scores_whatever_else_is_in_the_batch(medals):
    parser, item = small_space()
    exact = step_by_step(parser, item)
    routes = list(exact)
    other = parser.prepare(Graph("which of peru and italy joined first, before 2004?", medals, Grammar()))
    scores = score_memories(
        parser.policy, [problem(other), problem(item, routes), problem(item, routes[::-7])]
    ).scores.log_probs
    expected = torch.stack(list(exact.values()))
    assert not scores[0].isfinite().any()
    torch.testing.assert_close(scores[1], expected)
    torch.testing.assert_close(scores[2][scores[2].isfinite()], expected.flip(0)[::7])


@pytest.mark.parametrize("outside", [True, False])
@pytest.mark.parametrize(
    "memory_of", [lambda likeliest: [], lambda likeliest: likeliest[:9], lambda likeliest: likeliest[:-3]]
)
def test_samples_follow_the_policy_restricted_to_the_complement_of_the_memory(memory_of, outside):
    parser, item = small_space()
    exact = {route: log_prob.exp().item() for route, log_prob in step_by_step(parser, item).items()}
    memory = memory_of(sorted(exact, key=exact.get, reverse=True))
    allowed = {route: p for route, p in exact.items() if not (outside and route in memory)}
    draws = 10_000
    with torch.no_grad():
        samples = score_memories(parser.policy, [problem(item, memory)]).sample(draws, outside=outside)
    counts = Counter(samples.routes[0])
    assert counts.keys() <= allowed.keys()
    for route, p in allowed.items():
        chance = p / sum(allowed.values())
        assert abs(counts[route] / draws - chance) < 4 * (chance * (1 - chance) / draws) ** 0.5 + 1 / draws
    torch.testing.assert_close(samples.log_probs[0].exp(), torch.tensor([exact[r] for r in samples.routes[0]]))


def test_nothing_is_drawn_outside_a_memory_that_holds_everything():
    parser, item = small_space()
    samples = score_memories(parser.policy, [problem(item, step_by_step(parser, item))]).sample(2, outside=True)
    assert samples.routes == [[]]
    assert samples.log_probs.tolist() == [[0, 0]]


def test_the_entropy_estimate_averages_to_the_policys_entropy():
    parser, item = small_space()
    exact = step_by_step(parser, item)
    sampler = score_memories(parser.policy, [problem(item, list(exact)[5:9])])
    estimate = sampler.scores.entropy + sampler.sample(4000, outside=True).entropy
    assert estimate.item() == pytest.approx(-sum(p.exp() * p for p in exact.values()).item(), abs=0.03)


def test_a_wide_beam_finds_the_likeliest_programs():
    parser, item = small_space()
    exact = step_by_step(parser, item)
    parser.policy.config = msgspec.structs.replace(parser.policy.config, beam=len(exact))
    (beam,) = beam_search(parser.policy, parser.policy.read(pack_questions([item])), [item])
    assert [candidate.route for candidate in beam[:5]] == sorted(exact, key=exact.get, reverse=True)[:5]


def test_the_reranker_starts_as_a_no_op_and_learns_without_touching_the_policy():
    parser, item = small_space()
    reading = parser.policy.read(pack_questions([item]))
    beams = beam_search(parser.policy, reading, [item])
    assert rerank(parser, reading, beams).tolist() == [[candidate.log_prob for candidate in beams[0]]]

    hard = problem(item)
    hard.answer = type(hard.answer).of(list(beams[0][-1].denotation))
    optimizer = torch.optim.Adam(parser.policy.parameters(), 0.01)
    for _ in range(40):
        optimizer.zero_grad()
        rerank_loss(parser, [hard])[0].sum().backward()
        optimizer.step()
    assert all(
        name.startswith("reranker.") for name, weight in parser.policy.named_parameters() if weight.grad is not None
    )
    assert hard.answer.matches(next(c for c in beams[0] if c.program == predict(parser, [item])[0].program).denotation)


@pytest.mark.parametrize(
    "name", ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))]
)
def test_mixed_precision_gives_nearly_the_same_scores(name):
    parser, item = small_space()
    exact, device = step_by_step(parser, item), choose_device(name)
    parser.policy.to(device)
    with mixed_precision(device), torch.autocast(name, torch.bfloat16):
        sampler = score_memories(parser.policy, [problem(item, list(exact)[:9])])
        scores, samples = sampler.scores, sampler.sample(3, outside=True)
        loss, _ = rerank_loss(parser, [problem(item)])
    (scores.log_probs.sum() + samples.log_probs.sum() + loss.sum()).backward()
    torch.testing.assert_close(scores.log_probs[0].cpu(), torch.stack(list(exact.values())[:9]), atol=0.1, rtol=0)
    assert all(weight.grad.isfinite().all() for weight in parser.policy.parameters() if weight.grad is not None)
