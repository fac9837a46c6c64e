"""Questions, moves and programs as the arrays that a policy reads. Nothing here needs torch."""
