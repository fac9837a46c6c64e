import pytest

import nlprog


@pytest.fixture(scope="package")
def model():
    return nlprog.load()
