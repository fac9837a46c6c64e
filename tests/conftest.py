import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from executors import Table

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def benchmark_file():
    """A file of the real benchmarks, from the folder that NLPROG_TEST_DATA names."""

    def find(name):
        path = Path(os.environ.get("NLPROG_TEST_DATA", "../shared/data")) / name
        if not path.exists():
            pytest.skip(f"needs {name} in the folder that NLPROG_TEST_DATA names")
        return path.resolve()

    return find


@pytest.fixture
def medals():
    header = ["Nation", "Region", "Gold", "Silver", "Joined", "Best time", "Final"]
    rows = [
        ["Peru", "South", "3", "1", "May 3, 2001", "3:02.5", "W 3-1"],
        ["Italy", "North", "5", "", "12 July 2004", "2:59", "L 0-2"],
        ["Côte d'Ivoire", "South", "5", "4", "October 2004", "3:10", "W 7-2"],
        ["United States", "North", "1", "2", "1999-01-09", "DNF", "W 1-0"],
        ["Total", "", "14", "7", "", "", ""],
    ]
    return Table(header, rows)
