"""Columns, tables and sets of their rows."""
