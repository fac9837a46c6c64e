"""A question's report, for a terminal."""

import textwrap
from collections.abc import Iterator, Sequence

from executors.values.printing import for_terminal, on_one_line
from nlprog.study.inspection import Entry, Report

_BAR = 10
_LISTED = 5
_MIN_SHARE = 0.001
_MAX_RESULT = 70


def report_text(report: Report, width: int) -> str:
    verdict = "right" if report.right else "WRONG"
    lines = [
        *textwrap.wrap(f"{report.id}  {report.question}", max(width, 40), subsequent_indent="  "),
        f"  answer      {_short(report.answer)}",
        f"  prediction  {_short(report.prediction.result)}  ({verdict}, {report.confidence:.0%} confident)",
        "",
        "  Beam, by result. Each program has its share of the beam; * marks one in the memory.",
        *_beam(report, width),
        "",
        *_memory(report, width),
    ]
    return for_terminal("\n".join(lines))


def _beam(report: Report, width: int) -> Iterator[str]:
    by_result: dict[tuple[str, bool], list[Entry]] = {}
    for entry in report.beam:
        by_result.setdefault((on_one_line(entry.result), entry.right), []).append(entry)
    remembered = {entry.program for entry in report.memory}
    pools = sorted(by_result.values(), key=lambda entries: -sum(entry.share for entry in entries))
    shown = [entries for entries in pools if entries[0].right or entries[0].share >= _MIN_SHARE]
    for entries in shown:
        share, verdict = sum(entry.share for entry in entries), "right" if entries[0].right else "wrong"
        yield f"  {verdict}  {_short(entries[0].result)}  ({_percent(share)})"
        yield from _programs(entries, width, remembered)
    if rest := len(pools) - len(shown):
        yield f"  and {rest} more wrong, under {_MIN_SHARE:.1%}"


def _memory(report: Report, width: int) -> Iterator[str]:
    is_stored = report.memory_source == "checkpoint"
    if not report.memory:
        yield "  The memory is empty." if is_stored else "  The search finds no program that gives the answer."
        return
    mass, title = (
        sum(entry.probability for entry in report.memory),
        "Memory" if is_stored else "Memory, if searched now",
    )
    yield f"  {title}: {len(report.memory)}, with π(B) = {_percent(mass)}. Each program has its share of π(B)."
    yield from _programs(report.memory, width, set())


def _programs(entries: Sequence[Entry], width: int, marked: set[str]) -> Iterator[str]:
    shown = [entry for rank, entry in enumerate(entries) if not rank or (rank < _LISTED and entry.share >= _MIN_SHARE)]
    for entry in shown:
        mark = "*" if entry.program in marked else " "
        lead = f"    {_percent(entry.share):>6} {'█' * round(_BAR * entry.share):<{_BAR}} {mark} "
        reward = "" if entry.reward == float(entry.right) else f" Reward {entry.reward:.2g}."
        for text, start in ((entry.words + reward, lead), (entry.program, " " * len(lead))):
            yield from textwrap.wrap(
                text, max(width, 60), initial_indent=start, subsequent_indent=" " * (len(lead) + 2)
            )
    if rest := entries[len(shown) :]:
        yield f"    {_percent(sum(entry.share for entry in rest)):>6} {'':<{_BAR}}   and {len(rest)} more"


def _percent(share: float) -> str:
    return "<0.1%" if share < _MIN_SHARE else f"{share:.1%}"


def _short(items: list[str | list[str]]) -> str:
    text = " ".join(on_one_line(items).split())
    return text if len(text) <= _MAX_RESULT else f"{text[:_MAX_RESULT]}… ({len(items)} in all)"
