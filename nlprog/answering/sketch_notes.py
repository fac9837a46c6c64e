"""What a sketch took for granted, for its reader."""

from collections.abc import Iterator

from executors.values.printing import spoken
from nlprog.linking.links import LinkKind
from nlprog.search.relational import actions
from nlprog.search.relational.graph import SketchGraph
from nlprog.search.relational.sketch import Choice, Sketch

_LOOSE = (LinkKind.PHRASE, LinkKind.WORD, LinkKind.SIMILAR_WORD)


def notes_on_sketch(graph: SketchGraph, sketch: Sketch, start: Choice) -> Iterator[str]:
    for choice in sketch.filters:
        if choice.spans and choice.action in (actions.EQUALS, actions.DIFFERS):
            assert choice.item and choice.item.column
            said = graph.question.text_of(choice.spans[0])
            if choice.link_kind is LinkKind.UNKNOWN:
                yield f'No cell of {choice.item.column.name} holds "{said}".'
            elif choice.link_kind in _LOOSE:
                yield f'"{said}" was matched loosely, to "{spoken(choice.literals[0])[:60]}".'
    assert start.join
    if keys := sorted(map(str, graph.catalog.keys_used(start.join, sketch.tables))):
        yield f"The tables are joined on {', and on '.join(keys)}."
