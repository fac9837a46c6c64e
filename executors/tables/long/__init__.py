"""Tables of millions of rows. Python sees only a column's distinct cells, or a sample; Arrow and NumPy do the rest."""
