"""Working out what a column's cells mean. The grammars read each cell; the column settles what they leave open."""
