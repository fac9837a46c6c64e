"""Dual learning: a question generator and the parser, each the other's critic (He et al. 2016)."""
