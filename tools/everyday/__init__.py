"""Turns datasets/everyday into a data folder."""
