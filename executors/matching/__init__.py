"""Whether a result is the right answer."""

from executors.matching.answers import Answer, Items, Overlap, SetAnswer

__all__ = ["Answer", "Items", "Overlap", "SetAnswer"]
