"""Names for the rows of a table of weights, so that a stored row keeps its meaning when the code's order changes."""

from collections.abc import Iterable
from itertools import product

import numpy as np
from numpy.typing import NDArray


class NamedRows:
    def __init__(self) -> None:
        self.names: list[str] = []

    def add(self, feature: str, *axes: Iterable[object]) -> NDArray[np.int16]:
        """Add a row for each combination of the axes' values, with a name such as "mention/FILTER/WHOLE".

        The result has a dimension for each axis, and holds the rows' positions.
        """
        labels = [[str(getattr(value, "name", value)) for value in axis] for axis in axes]
        first = len(self.names)
        self.names += ["/".join((feature, *combination)) for combination in product(*labels)]
        return np.arange(first, len(self.names), dtype=np.int16).reshape(list(map(len, labels)))


def flag(name: str) -> tuple[str, str]:
    """An axis that is indexed by 0 for false and 1 for true."""
    return f"not {name}", name
