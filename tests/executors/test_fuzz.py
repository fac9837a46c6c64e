from random import Random

import pytest

from tests.fuzzing import PIECES, check


@pytest.mark.parametrize("parser", PIECES)
def test_no_text_gives_a_traceback(parser):
    random = Random(0)
    for _ in range(300):
        check(parser, random)
