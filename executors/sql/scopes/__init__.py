"""Scopes: what the expressions of a relational program mean in SQL, in a table, in its groups, or in a CTE."""
