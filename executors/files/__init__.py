"""Tables as people save them: `formats` gives a sheet, `layout` finds its table, and `columns` reads its cells."""

from executors.files.database import read_database
from executors.files.reading import read_table
from executors.files.tidy import tidy_table

__all__ = ["read_database", "read_table", "tidy_table"]
