"""Benchmarks and users' own data."""
