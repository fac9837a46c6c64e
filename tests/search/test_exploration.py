import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from executors import Program, SetAnswer, Table, answer_items, interpret
from executors.language.operator import OPERATORS
from nlprog.encoding.inputs import Input
from nlprog.encoding.layout import Layout
from nlprog.encoding.move_features import MoveFeatures
from nlprog.encoding.tries import Prefix, Trie
from nlprog.search.exploration import SearchConfig, explore
from nlprog.search.grammar import Grammar
from nlprog.search.graph import Graph
from tests.strategies import tables

EXHAUSTIVE = SearchConfig(budget=10**9, capacity=10**9, prune=False)
randoms = st.randoms(use_true_random=True)


def question_about(table, random):
    cells = [cell for column in table.columns for cell in (column.name[:20], *column.cells)]
    return " ".join(["is", *random.choices(cells, k=2), random.choice(["2", "second", "more or less", "1990s"])])


def root_of(graph):
    return Prefix(Input(graph, MoveFeatures(graph, Layout(graph.grammar.operators)), None, None))


def walk(graph):
    """Every program that the decoder can write, with the graph's own idea of its result."""
    pending = [root_of(graph)]
    while pending:
        prefix = pending.pop()
        for slot, index in enumerate(prefix.options.moves):
            if prefix.is_output(slot):
                yield prefix.route_through(slot), graph.moves[index].run(prefix.state.rows)
            else:
                pending.append(prefix.extend(slot))


@settings(max_examples=25)
@given(tables(), randoms)
def test_every_legal_move_executes(table, random):
    graph = Graph(question_about(table, random), table, Grammar(max_row_steps=1))
    for route, denotation in walk(graph):
        assert interpret(graph.program(route), table) == denotation


@settings(max_examples=30)
@given(tables(max_rows=4), randoms, st.booleans())
def test_the_search_finds_exactly_what_brute_force_finds(table, random, plain):
    names = {"count", "select", "equals", *random.sample(sorted(OPERATORS), 7)}
    grammar = Grammar(
        operators=tuple(OPERATORS[name] for name in sorted(names)),
        max_row_steps=random.choice([2, 2, 3]),
        plain_select=plain,
    )
    graph = Graph(question_about(table, random), table, grammar)
    programs = dict(walk(graph))
    for denotation in random.choices(list(programs.values()), k=3):
        answer = SetAnswer.of(answer_items(denotation))
        found = explore(graph, answer, EXHAUSTIVE)
        assert sorted(found) == sorted(route for route, result in programs.items() if answer.matches(result))


def test_the_policy_can_write_programs_that_the_search_skips(medals):
    graph, answer = Graph("name it", medals, Grammar()), SetAnswer(["United States"])
    skipped = set(explore(graph, answer, EXHAUSTIVE)) - set(explore(graph, answer, SearchConfig(capacity=10**9)))
    assert 'argmin("Gold") | select("Nation")' in {str(graph.program(route)) for route in skipped}
    assert Trie(root_of(graph), list(skipped)[:50]).programs == list(skipped)[:50]


def test_the_budget_and_the_capacity_bound_the_search(medals):
    graph, answer = Graph("which has the most gold, peru or italy?", medals, Grammar()), SetAnswer(["Italy"])
    sizes = [len(explore(graph, answer, SearchConfig(budget=budget, capacity=99))) for budget in (0, 10, 1000)]
    assert 0 == sizes[0] < sizes[1] < sizes[2]
    assert len(explore(graph, answer, SearchConfig(capacity=2))) == 2


STAFF = Table(
    ["full_name", "Country", "Office", "hireDate", "Pts", "Result"],
    [
        ["Amélie Roux", "France", "Mobile, AL", "1994-03-01", "10", "W 2-1"],
        ["Ben O'Hara", "IRL", "New York City", "2003-11-20", "25", "L 0-4"],
        ["Chen Xiaoming", "China", "Austin, TX", "1998-07-04", "25", "W 3-0"],
        ["Dieter Kraus", "GER", "Dallas, TX", "2010-01-15", "7", "L 1-2"],
    ],
)


@pytest.mark.parametrize(
    ("question", "program"),
    [
        ("Where does AMELIE ROUX work?", 'equals("full_name", "Amélie Roux") | select("Office")'),
        ("Where does Xiaomnig work?", 'equals("full_name", "Chen Xiaoming") | select("Office")'),
        ("Who is French?", 'equals("Country", "France") | select("full_name")'),
        ("Who is from Ireland?", 'equals("Country", "IRL") | select("full_name")'),
        ("Who is from Germany?", 'equals("Country", "GER") | select("full_name")'),
        ("Who is from CHN?", 'equals("Country", "China") | select("full_name")'),
        ("How many work in Texas?", 'equals("Office", phrase("TX")) | count()'),
        ("Who works in NYC?", 'equals("Office", "New York City") | select("full_name")'),
        ("How many won?", 'equals("Result", phrase("W")) | count()'),
        ("How many were hired in the 1990s?", 'between("hireDate", date("1990-00-00"), date("1999-00-00")) | count()'),
        ("Who was hired in July 1998?", 'equals("hireDate", date("1998-07-00")) | select("full_name")'),
        ("Who lost by a margin of more than 3?", 'greater("Result (gap)", 3) | select("full_name")'),
        ("Who has the second lowest points?", 'nth_smallest("Pts", 2) | select("full_name")'),
        ("How many have over 90 points?", 'greater("Pts", 90) | count()'),
        ("Which office is Zora Quill in?", 'equals("full_name", phrase("Zora Quill")) | select("Office")'),
        (
            "Does Ben have more or fewer points than Dieter?",
            'equals("full_name", "Dieter Kraus") | more_than("Pts") | equals("full_name", "Ben O\'Hara") '
            '| whether("more", "fewer")',
        ),
    ],
)
def test_the_search_finds_the_program_that_a_question_means(question, program):
    graph = Graph(question, STAFF, Grammar())
    answer = SetAnswer.of(answer_items(interpret(Program.parse(program), STAFF)))
    assert program in [str(graph.program(route)) for route in explore(graph, answer, SearchConfig(capacity=200))]


def test_headers_are_named_through_case_underscores_and_abbreviations():
    graph = Graph("Full name, hire date and points?", STAFF, Grammar())
    assert [mention.name for mention, _ in graph.mentions] == ["WHOLE", "NONE", "NONE", "WHOLE", "PREFIX", "NONE"]


def test_an_ordinary_word_is_not_taken_for_a_country_code():
    table = Table(["Country"], [["Canada"], ["Peru"]])
    assert not any(link.rows for link in Graph("can you count per row?", table, Grammar()).links)
