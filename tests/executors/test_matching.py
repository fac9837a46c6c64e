import pytest
from hypothesis import given
from hypothesis import strategies as st

from executors import SetAnswer
from executors.matching.items import canonicalize, normalize


@pytest.mark.parametrize(
    ("gold", "canonical", "predicted", "right"),
    [
        ("1,000", "1000.0", "1000", True),
        ("1000", "1000.0", "1,000", False),
        ("17 years", "17.0", "17", True),
        ("3", "3.0", "2.9999999", False),
        ("3", "3.0", "3.0000001", True),
        ("10", "10.0", "1_0", False),
        ("A", "A", "A+", True),
        ("May 3, 2001", "2001-05-03", "2001-5-3", True),
        ("May 3, 2001", "2001-05-03", "3 May 2001", False),
        ("2001", "2001.0", "2001-xx-xx", True),
        ("October 17", "xxxx-10-17", "xx-10-17", True),
    ],
)
def test_the_official_verdicts(gold, canonical, predicted, right):
    assert SetAnswer([gold], [canonical]).matches((predicted,)) is right
    assert SetAnswer([gold]).matches((predicted,)) is right


@pytest.mark.parametrize(
    ("text", "normal"),
    [
        ("“Éclair  Café” (2001)[3]†", "eclair cafe"),
        ("[note]", "[note]"),
        ("[1]", ""),
        ("(alone)", "(alone)"),
        ("a(b)", "a(b)"),
        ("Inc..", "inc."),
        ("1–2", "1-2"),
    ],
)
def test_normalize(text, normal):
    assert normalize(text) == normal


@pytest.mark.parametrize(("text", "canonical"), [("$1.56 billion", "1560000000"), ("5th", "5"), ("10-6", "10-6")])
def test_canonicalize(text, canonical):
    assert canonicalize(text) == canonical


def test_the_sets_must_be_the_same_size():
    assert not SetAnswer(["a"]).matches(("a", "b"))
    assert not SetAnswer(["a", "b"]).matches(("a",))
    assert SetAnswer([]).matches((None,))


def test_a_grouped_answer_pairs_each_group_with_its_figure():
    answer = SetAnswer.of([["North", "$1,200.00"], ["South", 3]])
    assert answer.matches((("South", 3.0), ("North", 1200.0)))
    assert not answer.matches((("South", 1200.0), ("North", 3.0)))


@given(st.lists(st.text(min_size=1, max_size=8) | st.integers().map(str)), st.randoms())
def test_matching_ignores_order_and_repeats(items, random):
    shuffled = random.sample(items * 2, 2 * len(items))
    assert SetAnswer(items, items).matches(tuple(shuffled))
