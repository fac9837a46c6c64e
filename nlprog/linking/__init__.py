"""A question's words against a table's headers and cells."""
