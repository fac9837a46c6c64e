import colorsys
import json
from itertools import combinations

import matplotlib
import msgspec
import pytest
from matplotlib.colors import to_rgb

from nlprog.storage.runs import Verdict
from nlprog.study.groups import Group
from nlprog.study.intervals import paired_difference
from nlprog.study.looks import line_styles
from nlprog.training.config import Config
from nlprog.training.objectives import OBJECTIVES
from nlprog.training.run import Run


def test_no_two_methods_share_a_hue():
    labels = [*OBJECTIVES, "mapo+no-clipping", "mapo+dual", "mine:a", "mine:b"]
    colours = [colorsys.rgb_to_hsv(*to_rgb(style["color"])) for style in line_styles(labels)]
    hues = [hue for hue, saturation, _ in colours if saturation]
    assert len(hues) == len(labels) - 1
    assert min(min(abs(a - b), 1 - abs(a - b)) for a, b in combinations(hues, 2)) > 20 / 360


def test_plot_draws_any_metric_and_no_empty_panel(run, tmp_path, monkeypatch):
    monkeypatch.setitem(matplotlib.rcParams, "svg.fonttype", "none")
    records = [{"step": n, "cpu_seconds": n, "dev/accuracy": n / 10, "objective/kl": n} for n in (1, 2)]
    (tmp_path / "config.toml").write_bytes(msgspec.toml.encode(Config()))
    (tmp_path / "metrics.jsonl").write_text("\n".join(map(json.dumps, records)))

    def drawn(*flags):
        run("plot", tmp_path, "--out", tmp_path / "figure.svg", *flags)
        return (tmp_path / "figure.svg").read_text("utf-8")

    assert drawn().count('id="axes_') == 2 and "Memory" not in drawn()
    assert drawn("--metrics", "objective/kl").count('id="axes_') == 1
    assert "objective/kl" in drawn("--metrics", "objective/kl", "--against", "cpu_seconds")
    assert "they have step" in run.fails("plot", tmp_path, "--out", tmp_path / "x.png", "--metrics", "kl")


def test_an_interval_resamples_whole_tables(tmp_path):
    def group(name, table_of, is_right):
        (tmp_path / name).mkdir()
        Run(tmp_path / name).write_verdicts([Verdict(str(i), table_of(i), is_right(i)) for i in range(400)])
        return Group(name, [Run(tmp_path / name)])

    def width(name, table_of):
        ours, theirs = group(name, table_of, lambda i: i < 200), group(f"{name}0", table_of, lambda i: False)
        interval = paired_difference(ours, theirs)
        assert interval.low < interval.mean == 0.5 < interval.high
        return interval.high - interval.low

    # A share of one half has the standard error 0.5 / sqrt(tables), and the interval spans 3.92 of those.
    assert width("alone", lambda i: i) == pytest.approx(3.92 * 0.5 / 20, rel=0.1)
    assert width("together", lambda i: i // 4) == pytest.approx(3.92 * 0.5 / 10, rel=0.1)
    assert paired_difference(Group("old", [Run(tmp_path)]), Group("new", [Run(tmp_path / "alone")])) is None
