"""Linking, the graph of machine states, and systematic exploration."""
