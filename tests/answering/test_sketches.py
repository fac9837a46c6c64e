"""From a sketch to what its reader gets: the links, the program, and any reason to decline."""

import datetime

import pytest

from executors import answer_items, interpret
from executors.errors import InputError
from executors.files import tidy_table
from executors.language.program import Program
from nlprog.answering.declining import Parse, reason_to_decline
from nlprog.answering.presenting import ReadersBuilder
from nlprog.answering.probes import check_relational
from nlprog.search.grammar import EVERYDAY
from nlprog.search.relational.actions import EQUALS, Slot
from nlprog.search.relational.graph import SketchGraph
from tests.everyday import parse, rentals


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    return rentals(tmp_path_factory.mktemp("rentals"))


@pytest.mark.parametrize(
    ("question", "query", "answer"),
    [
        ("takings", "show sum(hours_used * rate)", ["145.5"]),
        ("how many women owe", "show count; where Sex = F; where paid = 0", ["1"]),
        ("who left no tip", "show Renter; where tip_share = 0", ["Mario Rossi"]),
        ("still out", "show ref; where Back empty", ["3"]),
        ("tips over 20%", "show count; where tip_share > 0.2", ["2"]),
        ("waits of over a minute", "show count; where wait_ms > 60000", ["2"]),
        ("hours not between 2 and 5", "show count; where hours_used outside 2 and 5", ["2"]),
        ("rates above minus 5", "show count; where rate > -5", ["6"]),
        ("rentals in Q1", "show count; where Out = Q1", ["5"]),
        ("rentals after Q1 2024", "show count; where Out > Q1 2024", ["3"]),
        ("from February to March 2024", "show count; where Out between February and March 2024", ["2"]),
        ("rentals since March 2024", "show count; where Out >= March 2024", ["4"]),
        ("weekend rentals", "show count; where Out = weekend", ["3"]),
        ("rentals on Mondays", "show count; where Out = Mondays", ["2"]),
        ("out after 5pm", "show count; where Out > 5pm", ["2"]),
        ("out before 10:00 on 2024-04-02", "show count; where Out < 10:00 on 2024-04-02", ["4"]),
        ("rentals last month", "show count; where Out = last month", ["1"]),
        ("rentals in the last 60 days", "show count; where Out = last 60 days", ["1"]),
        ("rentals last quarter", "show count; where Out = last quarter", ["2"]),
        ("average days kept", "show avg(days(Out, Back))", ["2.8"]),
        ("kept over 2 days", "show ref; where days(Out, Back) > 2", ["4", "6"]),
        ("hours above the rate", "show ref; where hours_used > rate", ["6"]),
        ("what % of men paid", "show share; where Sex = M; counting paid = 1", ["66.66666666667"]),
        ("Cargo's share of hours", "show share(hours_used); counting Bike = Cargo", ["29.16666666667"]),
        ("share by sex", "show Sex, share", [["F", "50"], ["M", "50"]]),
        ("hours change from 2024 to 2025", "show sum(hours_used); growth Out: 2024, 2025", ["18.18181818182"]),
        ("after 2025, 2024 had how many more", "show count; diff Out: 2024, 2025", ["2"]),
        ("is Racer used more than Cargo", "show sum(hours_used); more Bike: Racer, Cargo", ["no"]),
        ("how many came back more than once", "show Renter; having count > 1; then count", ["2"]),
        ("average hours per renter", "show sum(hours_used); by Renter; then avg", ["6"]),
        ("hours by bike", "show Bike, sum(hours_used)", [["Cargo", "7"], ["Racer", "6"], ["Tandem", "3"], ["", "8"]]),
        ("most used bike", "show Bike; top sum(hours_used)", ["Cargo"]),
        ("dearest rentals", "show ref; top rate", ["4", "5"]),
        ("top 2 renters", "show Renter; top 2 sum(hours_used)", [["Ina Berg", "10"], ["Mario Rossi", "8"]]),
        ("second dearest bike", "show Bike; top #2 rate", ["Cargo"]),
        ("hours of the 3 longest", "show sum(hours_used); top 3 hours_used", ["18"]),
        ("longest for each sex", "show Sex, ref; top hours_used; within Sex", [["3", "M"], ["6", "F"]]),
        ("the 50th percentile of hours", "show p50(hours_used)", ["4"]),
        ("bikes", "show Bike", ["Tandem", "Cargo", "Racer"]),
        ("rates for Racer", "show rate; where Bike = Racer", ["9", "9"]),
    ],
)
def test_a_sketch_gives_what_was_asked(question, query, answer, database, monkeypatch):
    for module in ("executors.values.relative", "nlprog.linking.periods"):
        monkeypatch.setattr(f"{module}.today", lambda: datetime.date(2025, 4, 9))
    graph, route = parse(database, question, query)
    assert answer_items(interpret(graph.program(route, ReadersBuilder), database)) == answer


@pytest.mark.parametrize(
    ("question", "cells"),
    [
        ("who got a B+", {"B+"}),
        ("who got B or B-", {"B", "B-"}),
        ("hours of Adam", {"Adam"}),
        ("hours of Adams", {"Adams"}),
        ("hours of Mario Rosi", {"Mario Rossi"}),
        ("hours of Maria", set()),
        ("hours of Mario Bianchi", set()),
    ],
)
def test_a_name_links_to_no_cell_that_only_looks_like_it(question, cells, database):
    filters = SketchGraph(question, database, EVERYDAY).in_slot[Slot.FILTER]
    found = {c.literals[0] for c in filters if c.action is EQUALS and c.passing and c.item.column.name != "Sex"}
    assert found - {"A"} == cells


@pytest.mark.parametrize(
    ("question", "query", "confidence", "reason"),
    [
        ("how many rentals", "show count", 0.9, ""),
        ("how many rentals are Female", "show count; where Sex = F", 0.9, ""),
        ("how many rentals in Oslo", "show count", 0.9, '"Oslo"'),
        ("hours over 3 in 2024", "show count; where hours_used > 3", 0.9, '"2024"'),
        ("how many rentals have a helmet", "show count", 0.3, '"helmet"'),
        ("how many are not paid", "show count; where paid = 1", 0.9, '"not"'),
        ("how many are unpaid", "show count; where paid = 1", 0.9, '"unpaid"'),
        ("how many are unpaid", "show count; where paid = 0", 0.9, ""),
        ("median rate", "show avg(rate)", 0.9, '"median"'),
        ("how many rentals", "show count", 0.3, "which reading"),
        ("сколько всего", "show count", 0.9, "only English"),
    ],
)
def test_a_reason_to_decline_names_the_words(question, query, confidence, reason, database):
    graph, route = parse(database, question, query)
    sketch = graph.root
    for index in route[:-1]:
        sketch = graph.after(sketch, index)
    found = reason_to_decline(Parse(graph, sketch, confidence))
    assert reason in found and bool(reason) == bool(found)


def test_the_policys_own_objection_is_given(database):
    graph, (objection,) = parse(database, "average age", "missing age")
    assert '"age"' in reason_to_decline(Parse(graph, graph.root, 0.9, graph.moves[objection], 0.7))


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ('show(sum("Cost"))', "ask Jo"),
        ('show(sum(times("Cost", 2)))', "ask Jo"),
        ('sort(down("Cost")) | show("Site")', "ask Jo"),
        ('where(any_of(greater("Cost", 5), equals("Site", "East"))) | show("Site")', "ask Jo"),
        ('equals("Site", "East") | show(sum("Cost"))', None),
        ('show(sum(only("Cost", equals("Site", "East"))))', None),
        ('show("Cost", "Fee")', None),
        ('show(average("Fee"))', "mixes"),
        ('group("Site") | show("Site", sum("Fee"))', None),
    ],
)
def test_cells_that_make_no_sense_together_stop_a_relational_program(program, cause):
    rows = [["Site", "Cost", "Fee"], ["East", "100", "£5"], ["East", "250", "£7"], ["West", "ask Jo", "€9"]]
    if cause:
        with pytest.raises(InputError, match=cause):
            check_relational(Program.parse(program), tidy_table(rows))
    else:
        assert check_relational(Program.parse(program), tidy_table(rows))
