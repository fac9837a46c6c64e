"""From a sketch's text back to its route."""

from collections.abc import Sequence

from nlprog.linking.question import Span
from nlprog.search.graph import Route
from nlprog.search.relational.graph import SketchGraph
from nlprog.search.relational.sketch import Sketch


def find_sketch(graph: SketchGraph, text: str, spans: Sequence[tuple[Span, ...]] = ()) -> Route | None:
    """None if the graph cannot write it. A value may stand twice, so `spans` says where each choice's does."""

    def walk(sketch: Sketch, rest: str, depth: int) -> Route | None:
        name = rest.partition("(")[0]
        alike = [c for c in graph.moves if c.action.name == name and rest.startswith(f"{graph.text_of(c.id)} | ")]
        for choice in sorted(alike, key=lambda choice: (choice.spans,) != tuple(spans[depth : depth + 1])):
            if graph.may_choose(sketch, choice):
                left = rest.removeprefix(f"{graph.text_of(choice.id)} | ")
                if graph.is_last(choice.id):
                    return None if left else (choice.id,)
                if later := walk(sketch.then(choice), left, depth + 1):
                    return (choice.id, *later)
        return None

    return walk(graph.root, f"{text} | ", 0)
