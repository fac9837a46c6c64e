"""Library calls leave the caller's process as they found it."""

import gc

import torch

import nlprog
from nlprog.training.config import TrainConfig
from nlprog.training.optimizer import Optimizer


def host_state():
    collector = gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()
    return *collector, torch.get_num_threads(), torch.get_rng_state().tolist()


def test_fit_load_and_ask_leave_the_heap_the_threads_and_the_generator_alone(tiny, medals, tmp_path):
    gc.unfreeze()  # Other tests' commands freeze it.
    before = host_state()
    settings = {"train.epochs": 0.2, "train.threads": torch.get_num_threads() + 1}
    model = nlprog.fit(tiny[1], tmp_path / "run", config=tiny[3], settings=settings, device="cpu")
    model.ask(medals, "Which nation has the most gold?")
    assert host_state() == before


def test_the_optimiser_works_on_a_device_without_fused_or_batched_kernels():
    """The meta device stands in for mps."""
    layer = torch.nn.Linear(2, 2, device="meta")
    optimizer = Optimizer(layer, TrainConfig(), lambda name: 0.1)
    layer(torch.ones(2, device="meta")).sum().backward()
    optimizer.clip()
    optimizer.step(0, 10)
    assert set(optimizer.state_dict()) == {"weight", "bias"}
