"""Comparing objectives: grids of runs, their tables and figures, and gradient variance."""
