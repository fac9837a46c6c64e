"""Tables as people save them."""

from executors.files.reading import read_table
from executors.files.tidy import tidy_table

__all__ = ["read_table", "tidy_table"]
