"""Older formats, upgraded as data when they are read. The rest of nlprog sees only the latest.

Before things had names, a row's meaning was its position. `unnamed.json` says what stood at each. Never edit it.
"""

import json
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

Stored: TypeAlias = dict[str, Any]


def upgrade_model(description: Stored) -> Stored:
    """Formats 1 and 2 differ only in that 2 may have optional architectures and 8-bit weights."""
    return description | _unnamed()["model"] if description["format"] < 3 else description


def upgrade_generator(description: Stored) -> Stored:
    return description | _unnamed()["generator"] if description["format"] < 2 else description


def upgrade_calibration(calibration: Stored) -> Stored:
    if calibration["format"] >= 2:
        return calibration
    return calibration | {"weights": dict(zip(_unnamed()["calibration"], calibration["weights"], strict=True))}


def upgrade_settings(settings: Stored) -> list[Stored]:
    """Layers of settings, the later ones winning. In a run folder of format 1, MAPO always had its baseline."""
    if settings.get("format") != 1:
        return [settings]
    objective = settings.get("objective")
    is_mapo = not isinstance(objective, dict) or objective.get("name", "mapo") == "mapo"
    return [{"objective": {"baseline": is_mapo}}, settings | {"format": 2}]


def upgrade_checkpoint(checkpoint: Stored) -> Stored:
    """Format 1 describes no network, which is then built again from the run's settings, and holds routes for text."""
    if checkpoint["format"] >= 2:
        return checkpoint
    memories: list[Any] = [[("", [], 1.0, route) for route in routes] for routes in json.loads(checkpoint["memories"])]
    upgraded: Stored = checkpoint | _unnamed()["model"] | {"network": None, "memories": json.dumps(memories)}
    # Its hashes of tables were of cells that the readers had respelled. Each program is checked on loading anyway.
    upgraded["data"] = {name: mark for name, mark in checkpoint["data"].items() if not name.endswith(" tables")}
    if "dual" in checkpoint:
        upgraded["dual"] = checkpoint["dual"] | _unnamed()["generator"] | {"words": None}
    return {"average": {}} | upgraded


def name_moments(state: Stored, groups: Sequence[Collection[str]], stored_weights: Iterable[str]) -> Stored:
    """An optimiser's state by its weights' names. Checkpoint 1 numbered them, group by group, in the stored order."""
    if "param_groups" not in state:
        return state
    order = list(stored_weights)
    names = [name for group in groups for name in order if name in group]
    return {names[number]: moments for number, moments in state["state"].items()}


def _unnamed() -> Stored:
    unnamed: Stored = json.loads(Path(__file__).with_name("unnamed.json").read_bytes())
    return unnamed
