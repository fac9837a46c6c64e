"""A user's own synonyms, computed columns, named conditions and keys. docs/terms.md gives the format."""

from nlprog.answering.glossary.reading import Glossary
from nlprog.answering.glossary.terms import Terms

__all__ = ["Glossary", "Terms"]
