"""A result as typed columns, and those as text, frames, files and charts."""
