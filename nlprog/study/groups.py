"""Runs grouped by their settings, seeds apart."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from executors.values.printing import render
from nlprog.study.variants import ABLATIONS, Variant
from nlprog.training.config import Config, significant
from nlprog.training.run import Run


class Group(NamedTuple):
    label: str
    runs: list[Run]


def group_runs(runs: Sequence[Run]) -> list[Group]:
    """Runs that differ only in their seed form a group.

    A label is the objective, and each setting that varies among its groups, unless most groups have this value.
    """
    members: dict[tuple[tuple[str, object], ...], list[Run]] = {}
    for run in runs:
        members.setdefault(tuple(_settings(run.config()).items()), []).append(run)
    counts = Counter(setting for settings in members for setting in settings)
    names = {assignment: name for name, assignment in ABLATIONS.items()}
    groups = []
    for settings, group in members.items():
        objective = dict(settings)["objective.name"]
        siblings = [other for other in members if ("objective.name", objective) in other]
        changes = [
            f"{key}={_spell(value)}"
            for key, value in settings
            if 2 * counts[key, value] <= len(members) and not all((key, value) in other for other in siblings)
        ]
        groups.append(Group("+".join([str(objective), *(names.get(change, change) for change in changes)]), group))
    return sorted(groups, key=lambda group: group.label.count("+"))


def finished_groups(folder: Path, labels: Sequence[str]) -> list[Group]:
    """The finished runs of a comparison, under these variants' names. A variant with none is left out."""
    groups = []
    for label in dict.fromkeys(labels):
        seeds = (folder / Variant.parse(label).folder_name).glob("seed-*")
        runs = [run for run in map(Run, seeds) if run.metrics() and run.is_finished({})]
        groups.append(Group(label, sorted(runs, key=lambda run: run.config().seed)))
    return [group for group in groups if group.runs]


def unlabelled_differences(group: Group, first: Group) -> list[str]:
    """The settings in which a group differs from the first, though neither's label says so."""
    variants = [Variant.parse(label) for label in (group.label, first.label)]
    named = {"objective.name", *(change.partition("=")[0] for variant in variants for change in variant.assignments)}
    ours, theirs = _settings(group.runs[0].config()), _settings(first.runs[0].config())
    return [f"{key}={_spell(value)}" for key, value in ours.items() if key not in named and theirs.get(key) != value]


def _spell(value: object) -> str:
    return render(value) if isinstance(value, float) else str(value).lower() if isinstance(value, bool) else str(value)


def _settings(config: Config) -> dict[str, object]:
    return {key: value for key, value in significant(config).items() if key != "seed"}
