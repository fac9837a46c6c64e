"""Finding numbers and dates in running text: in questions, and in the benchmarks' cells, which are read leniently."""
