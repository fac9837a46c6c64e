"""Reading a million times by way of their few different hours."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from executors.tables.cells import Cells

_PAST_THE_HOUR = r"(?P<hour>\d):(?P<minutes>[0-5]\d):(?P<seconds>[0-5]\d(?:\.\d{1,9})?)\b"


def on_the_hour(texts: pa.Array) -> tuple[Cells, NDArray[np.float64]]:
    """Each text with any minutes and seconds made zero, for the grammar to read; and the seconds that this took off."""
    _, *past = pc.extract_regex(texts, _PAST_THE_HOUR).flatten()
    minutes, seconds = (np.asarray(part.fill_null("0").cast(pa.float64())) for part in past)
    return Cells(
        pc.replace_substring_regex(texts, _PAST_THE_HOUR, r"\1:00:00", max_replacements=1)
    ), 60 * minutes + seconds
