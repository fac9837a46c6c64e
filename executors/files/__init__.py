"""Tables as people save them."""

from executors.files.csv_table import read_table
from executors.files.layout import tidy_table

__all__ = ["read_table", "tidy_table"]
