"""Objectives, the memory, and the one training loop that they share."""
