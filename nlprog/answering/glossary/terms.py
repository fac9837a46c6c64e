"""A glossary applied to one table or database."""

from collections.abc import Sequence

from executors.errors import InputError
from executors.language.program import Program
from executors.tables.column import Column
from executors.tables.database import Database
from executors.tables.table import Table
from nlprog.answering.glossary.definitions import Definitions
from nlprog.answering.glossary.entries import Entry, naming
from nlprog.answering.glossary.expanding import Expansion
from nlprog.answering.glossary.extending import column_of, extended
from nlprog.answering.glossary.keys import with_keys
from nlprog.answering.glossary.names import Names
from nlprog.answering.glossary.parsing import define
from nlprog.answering.glossary.synonyms import Synonym, reworded, synonym_of


class Terms:
    def __init__(self, entries: Sequence[Entry], table: Table) -> None:
        self.table = with_keys(table, [entry for entry in entries if entry.section == "keys"])
        """What programs run on."""
        database = Database.of(self.table)
        names = Names(database)
        self._definitions: Definitions = {}
        added: dict[str, list[Column]] = {}
        for entry in entries:
            if entry.section in ("columns", "conditions"):
                with naming(entry):
                    names.check_free(entry.name)
                    definition = define(entry, database, names, self._definitions)
                    if entry.name in database.table(definition.table).parts_by_name:
                        raise InputError("a part of a column already has that name; choose another")
                    added.setdefault(definition.table, []).append(column_of(definition, database))
                self._definitions[definition.table, entry.name] = definition
                names.add(definition.table, entry.name)
        self.extended = extended(database, added)
        """What a policy is shown: the same, with a column for each computed column and named condition."""
        self._synonyms: list[Synonym] = []
        for entry in entries:
            if entry.section == "synonyms":
                with naming(entry):
                    self._synonyms.append(synonym_of(entry, self.extended, names))

    def reworded(self, question: str) -> tuple[str, list[str]]:
        """The question with its synonyms replaced, and a note for each."""
        return reworded(question, self._synonyms, self.extended)

    def expanded(self, program: Program) -> tuple[Program, list[str]]:
        """A program on `extended` as one on `table`, and a note for each term that it uses."""
        if not self._definitions:
            return program, []
        expansion = Expansion(Database.of(self.table), self.extended, self._definitions)
        return expansion.program(program), [definition.note for definition in expansion.used]
