import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from importlib.util import find_spec

import psutil
import pytest
import torch

from nlprog.distributed import cluster as clusters
from nlprog.distributed import connecting
from nlprog.distributed.actor import draw_one
from nlprog.distributed.learner import corrected
from nlprog.policy.extras.config import ArchitectureConfig
from nlprog.storage.models import load_parser
from nlprog.training.run import Run
from tests.conftest import doc_example
from tests.training.test_resume import at_step, outcome

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="needs Ray")

TWO_NODES = """
import sys
from ray.cluster_utils import Cluster
from nlprog.distributed.connecting import without_dashboard_process
cluster = Cluster()
with without_dashboard_process():
    for _ in range(2):
        cluster.add_node(num_cpus=1, resources={"TPU": 0}, include_dashboard=False)
print(cluster.address, flush=True)
sys.stdin.read()
cluster.shutdown()
"""
LOOPBACK = {"127.0.0.1", "::1", "::ffff:127.0.0.1", "localhost"}
STUB = f"""
import os, sys

def note(kind, text):
    with open(os.environ["CONTACTS"], "a") as file:
        print(kind, text, file=file)

def refuse_all_but_loopback(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in {LOOPBACK | {None}}:
        note("contacted", host)
        raise ConnectionRefusedError

note("started", " ".join(sys.orig_argv[1:3]))
sys.addaudithook(refuse_all_but_loopback)
"""


@pytest.fixture(scope="module")
def address():
    """A cluster of two nodes with a CPU each, on loopback."""
    os.environ.update(connecting._LOOPBACK_ONLY | connecting._SETTINGS)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", TWO_NODES], text=True, **pipes) as process:
        yield process.stdout.readline().strip()


def kill(trainer, actor):
    os.kill(trainer._wait(trainer._hosts[actor].run.remote(os.getpid)), signal.SIGKILL)


def memories(folder):
    return json.loads(torch.load(folder / "checkpoint.pt")["memories"])


def test_one_weighted_program_averages_to_the_whole_stratum():
    torch.manual_seed(0)
    weights, mean = torch.tensor([0.5, -0.2, 0.0, 0.1]), torch.zeros(4)
    for place, weight in draw_one(weights.expand(20_000, 4)):
        mean[place] += weight / 20_000
    assert torch.allclose(mean, weights, atol=0.01)
    assert draw_one(torch.zeros(1, 3))[0][1] == 0


def test_only_a_penalty_on_a_program_that_has_become_less_likely_is_scaled_down():
    weights, now = torch.tensor([-1.0, -1.0, 1.0, 0.0]), torch.tensor([0.1, 0.8, 0.1, 0.0]).log()
    assert corrected(weights, torch.tensor(0.4).log(), now).tolist() == pytest.approx([-0.1 / 0.4, -1, 1, 0])


def test_on_two_nodes_a_killed_actor_loses_no_memory_and_the_run_resumes_with_other_actors(
    run, tiny, address, tmp_path, monkeypatch
):
    flags = [
        *tiny,
        "--set=train.epochs=4",
        "--set=search.budget=0",
        "--set=objective.samples=40",
        "--out",
        tmp_path / "run",
    ]
    seen = {}

    def note_and_kill(trainer):
        import ray

        seen["nodes"] = {
            trainer._wait(h.run.remote(lambda: ray.get_runtime_context().get_node_id())) for h in trainer._hosts
        }
        seen["memories"] = [{known.program for known in memory} for memory in trainer.problems.memories]
        kill(trainer, 1)

    def check_and_stop(trainer):
        held = trainer._wait(trainer._hosts[1].call.remote(lambda actor: actor.memories()))
        seen["restored"] = [
            (seen["memories"][i], {known.program for known in memory})
            for i, memory in zip(trainer._shards[1], held, strict=True)
        ]
        signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch:
        at_step(patch, 14, note_and_kill)
        at_step(patch, 19, check_and_stop)
        with pytest.raises(SystemExit, match="130"):
            run("train", *flags, "--actors", 2, "--address", address)
    assert "an actor died" in run.capsys.readouterr().err
    assert len(seen["nodes"]) == 2
    assert any(before for before, _ in seen["restored"]) and all(before <= after for before, after in seen["restored"])

    saved = memories(tmp_path / "run")
    run("train", *flags, "--resume", "--actors", 1, "--address", address)
    assert all(len(after) >= len(before) for before, after in zip(saved, memories(tmp_path / "run"), strict=True))
    records = [record for record in Run(tmp_path / "run").metrics() if "actors/staleness" in record]
    assert 0 < max(record["actors/staleness"] for record in records) <= 2


def test_an_actor_that_keeps_dying_or_stalls_stops_the_run(run, tiny, address, tmp_path, monkeypatch):
    flags = [*tiny, "--actors", 1, "--address", address]
    with monkeypatch.context() as patch:
        patch.setattr(clusters, "MAX_DEATHS", 0)
        at_step(patch, 2, lambda trainer: kill(trainer, 0))
        assert "an actor died" in run.fails("train", *flags, "--out", tmp_path / "dying")
    assert "train.actor_timeout" in run.fails(
        "train", *flags, "--set=train.actor_timeout=0.01", "--out", tmp_path / "slow"
    )
    assert "has 2" in run.fails("train", *tiny, "--actors", 3, "--address", address, "--out", tmp_path / "many")


def test_a_spread_comparison_needs_no_shared_disk_and_trains_as_one_process_does(
    run, tiny, address, tmp_path, monkeypatch
):
    flags = [*tiny, "--objectives", "mml", "iml", "--seeds", 1, "--set=train.epochs=0.5"]
    run("compare", *flags, "--out", tmp_path / "alone")
    connect = connecting.connect

    @contextmanager
    def without_the_data(*arguments):
        (tmp_path / "data" / "tables").rename(tmp_path / "gone")
        with connect(*arguments) as cluster:
            yield cluster

    monkeypatch.setattr("nlprog.compare.connect", without_the_data)
    run("compare", *flags, "--out", tmp_path / "spread", "--actors", 2, "--address", address)
    for name in ("mml", "iml"):
        assert outcome(tmp_path / "spread" / name / "seed-0")[1:] == outcome(tmp_path / "alone" / name / "seed-0")[1:]


def test_a_local_ray_listens_on_loopback_alone_and_explores_as_one_process_does(run, tiny, monkeypatch):
    spread, listening = clusters.Cluster.spread, set()

    def watched(*arguments):
        results = list(spread(*arguments))
        for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):  # Idle workers come and go.
                listening.update(own.laddr.ip for own in process.net_connections() if own.status == "LISTEN")
        return results

    monkeypatch.setattr(clusters.Cluster, "spread", watched)
    alone, together = (run.json("explore", *tiny[:2], *flags) for flags in ([], ["--actors", 2]))
    assert alone | {"cpu_seconds": 0} == together | {"cpu_seconds": 0}
    assert listening and listening <= LOOPBACK


def test_a_private_ray_contacts_nothing_but_loopback_and_leaves_only_its_token_at_home(tiny, tmp_path):
    """Every Python process that it starts has its requests stubbed out, and noted."""
    for name in ("stub", "home"):
        (tmp_path / name).mkdir()
    (tmp_path / "stub" / "sitecustomize.py").write_text(STUB)
    environment = {key: value for key, value in os.environ.items() if not key.startswith("RAY_")}
    environment |= {"HOME": str(tmp_path / "home"), "CONTACTS": str(tmp_path / "contacts")}
    environment["PYTHONPATH"] = os.pathsep.join([str(tmp_path / "stub"), *sys.path])
    subprocess.run([sys.executable, "-m", "nlprog.explore", *tiny[:2], "--actors", "1"], env=environment, check=True)
    lines = (tmp_path / "contacts").read_text().splitlines()
    assert any("worker.py" in line for line in lines)
    assert [line for line in lines if line.startswith("contacted") or "dashboard.py" in line] == []
    assert {path.name for path in (tmp_path / "home").rglob("*") if path.is_file()} <= {"auth_token"}


def test_actors_train_with_an_operator_of_the_users_own_and_every_architecture(run, tiny, median, tmp_path):
    extras = [f"--set=policy.extras.{name}=1" for name in ArchitectureConfig.__struct_fields__]
    run("train", *tiny, *extras, "--operators=my_operators", "--actors", 1, "--out", tmp_path / "run")
    assert median in load_parser(tmp_path / "run").grammar.operators


def test_actors_keep_graded_rewards_and_the_reference_policy(run, tiny, users_folder):
    for page, name in (("objectives.md", "kl.py"), ("rewards.md", "brevity.py")):
        (users_folder / name).write_text(doc_example(page, name))
    flags = [
        "--objective=kl:grpo_kl",
        "--reward=brevity:short_f1",
        "--set=objective.samples=8",
        "--set=policy.dropout=0",
    ]
    run("train", *tiny, *flags, "--set=train.log_every=1", "--actors", 1, "--out", "run")
    drift = [record["objective/kl"] for record in Run(users_folder / "run").metrics() if "objective/kl" in record]
    assert drift[0] < 0.01 < drift[-1]


def test_one_process_needs_no_ray_and_bad_flags_are_named(run, tiny, tmp_path, monkeypatch):
    assert "--actors" in run.fails("explore", *tiny[:2], "--address", "127.0.0.1:1")
    assert "running Ray cluster" in run.fails("explore", *tiny[:2], "--actors", 1, "--address", "127.0.0.1:1")
    assert "drop --actors" in run.fails("train", *tiny, "--dual", "--actors", 1, "--out", tmp_path / "dual")
    assert not (tmp_path / "dual").exists()
    monkeypatch.setitem(sys.modules, "ray", None)
    assert "nlprog[ray]" in run.fails("explore", *tiny[:2], "--actors", 1)
    assert "dev accuracy" in run("train", *tiny, "--set=train.epochs=0.2", "--out", tmp_path / "run").out
