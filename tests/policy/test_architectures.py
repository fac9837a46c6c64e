import msgspec
import pytest
import torch

from executors.language.operator import Role
from nlprog.decoding.parser import Parser
from nlprog.decoding.prediction import predict
from nlprog.encoding.packing import pack_maps
from nlprog.encoding.state_map import draw_map
from nlprog.policy.extras.config import ArchitectureConfig
from nlprog.policy.extras.gated_attention import GatedAttention
from nlprog.policy.extras.question_update import QuestionUpdate
from nlprog.policy.extras.review import margin_loss
from nlprog.policy.extras.value_iteration import ValueIteration
from nlprog.search.grammar import Grammar
from nlprog.search.graph import Graph
from nlprog.storage.models import load_parser, save_parser
from nlprog.training.run import Run
from tests.spaces import TINY, small_space, step_by_step

NAMES = ArchitectureConfig.__struct_fields__


def parser_with(name, graph):
    torch.manual_seed(0)
    parser = Parser.untrained(msgspec.structs.replace(TINY, extras=ArchitectureConfig(**{name: 2})), Grammar(), [graph])
    parser.policy.eval()
    for weight in parser.policy.extras.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    return parser


@pytest.mark.parametrize("name", NAMES)
def test_each_keeps_a_distribution_over_programs_and_gets_a_gradient(name):
    graph = small_space()[1].graph
    parser = parser_with(name, graph)
    log_probs = torch.stack(list(step_by_step(parser, parser.prepare(graph)).values()))
    assert log_probs.exp().sum().item() == pytest.approx(1, abs=1e-5)
    with torch.autocast("cpu", torch.bfloat16):
        rough = torch.stack(list(step_by_step(parser, parser.prepare(graph)).values()))
    assert torch.allclose(rough, log_probs, atol=0.3)
    log_probs[0].backward()
    assert any(weight.grad is not None and weight.grad.any() for weight in parser.policy.extras.parameters())


@pytest.mark.parametrize("name", NAMES)
def test_each_ignores_padding_and_survives_saving(name, medals, tmp_path):
    graph, longer = small_space()[1].graph, Graph("which nation in the north has the most gold?", medals, Grammar())
    parser = parser_with(name, graph)
    (alone,) = predict(parser, [parser.prepare(graph)])
    save_parser(parser, tmp_path)
    loaded = load_parser(tmp_path)
    padded, _ = predict(loaded, [loaded.prepare(graph), loaded.prepare(longer)])
    assert (padded.program, padded.probability) == (alone.program, pytest.approx(alone.probability, abs=0.02))


def test_all_four_train_together(run, tiny, tmp_path):
    run("train", *tiny, *(f"--set=policy.extras.{name}=2" for name in NAMES), "--out", tmp_path / "run")
    rewards = [record["train/reward"] for record in Run(tmp_path / "run").metrics() if "train/reward" in record]
    assert rewards[-1] > rewards[0]


@pytest.mark.parametrize(("backups", "value"), [(1, 0.0), (2, 4.0), (3, 4.0)])
def test_a_reward_one_step_away_takes_two_backups_to_reach_the_root(backups, value):
    """Every step costs 1, and only an output from Ajax's row pays: 5."""
    features = small_space()[1].features
    state_map = draw_map(features)

    def score(goals, options, grid):
        ends = torch.tensor([features.graph.moves[i].role is Role.OUTPUT for i in options.moves])
        return torch.where(ends, 5.0 * torch.tensor(options.states == state_map.states[0b001]), -1.0)

    assert ValueIteration(4, backups)(torch.zeros(1, 4), pack_maps([state_map]), score).values[0].item() == value


def test_gated_attention_changes_the_tables_tokens_alone():
    reader, states = GatedAttention(4, 2), torch.randn(1, 5, 4)
    torch.nn.init.normal_(reader.outputs)
    changed = (reader(states, torch.ones(1, 2, dtype=torch.bool)) != states).any(2)
    assert changed.tolist() == [[False, False, True, True, True]]


def test_the_question_update_does_not_depend_on_the_columns_order():
    update, question, columns = QuestionUpdate(4, 2), torch.randn(1, 4), torch.randn(1, 3, 4)
    real = torch.ones(1, 3, dtype=torch.bool)
    assert torch.allclose(update(question, columns, real), update(question, columns.flip(1), real), atol=1e-6)


def test_the_reviews_margin_loss_is_torchs_up_to_its_divisor():
    scores, present = torch.randn(1, 5), torch.tensor([[True, False, True, False, False]])
    theirs = torch.nn.functional.multilabel_margin_loss(scores, torch.tensor([[0, 2, -1, -1, -1]]))
    assert margin_loss(scores, present).item() == pytest.approx(theirs.item() * 5 / (2 * 3))
