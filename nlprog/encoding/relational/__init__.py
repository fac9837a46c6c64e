"""Questions about databases, and their sketches, as the arrays that a policy reads."""
