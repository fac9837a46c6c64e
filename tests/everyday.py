"""A small table, and questions about it parsed from their queries, so that no weights are needed."""

from nlprog.answering.respelling import respelled
from nlprog.data.folder import read_source
from nlprog.search.grammar import EVERYDAY
from nlprog.search.relational.graph import SketchGraph
from tools.everyday.notation import Reader

RENTALS = """ref,Renter,Sex,Bike,Grade,Out,Back,hours_used,rate,tip_share,paid,wait_ms
1,Mario Rossi,M,Tandem,B+,2024-01-06 09:30:00,2024-01-08,3,4.5,0.1,1,500
2,Ina Berg,F,Cargo,B,2024-02-12 17:00:00,2024-02-13,2,6,0.25,0,2500
3,Mario Rossi,M,Cargo,B-,2024-03-30 17:45:00,,5,6,0,1,90000
4,Adam,M,Racer,B+,2024-04-02 08:15:00,2024-04-09,1,9,0.3,0,1200
5,Adams,F,Racer,A,2025-01-20 12:00:00,2025-01-21,5,9,0.05,1,30
6,Ina Berg,F,,B,2025-03-09 21:10:00,2025-03-12,8,4.5,0.2,1,61000
"""


def rentals(folder):
    (folder / "rentals.csv").write_text(RENTALS)
    return read_source(folder / "rentals.csv")


def parse(database, question, query):
    """The question's graph, and the query's route through it."""
    graph = SketchGraph(respelled(question, database), database, EVERYDAY)
    return graph, Reader(graph, {name: ("data", name) for name in database.by_name}).route(query)
