"""From an entry's SQL to its definition. The text is only ever read as syntax."""

import math

from sqlglot import Dialect, exp
from sqlglot.errors import ParseError, SqlglotError

from executors.errors import InputError, first_line
from executors.language.expression import Argument, Call, Expression, walk
from executors.language.frames import Scan
from executors.tables.database import Database
from nlprog.answering.glossary.definitions import Definition, Definitions, seen_along
from nlprog.answering.glossary.entries import Entry
from nlprog.answering.glossary.names import Names, owner_of
from nlprog.answering.glossary.translation import Translator, unsupported, written_name

MAX_NESTING = 15
"""It leaves room for the program around it, which must still parse when it is printed."""
MAX_PARTS = 1000
MAX_PRODUCTS = 10_000
"""Of a formula that is multiplied out, as the check for multiplied sums does."""
_TOO_DEEP = f"it is nested more than {MAX_NESTING} deep; group a long sum with brackets"


def define(entry: Entry, database: Database, names: Names, earlier: Definitions) -> Definition:
    try:
        return _translated(entry, _parse(entry.text), database, names, earlier)
    except RecursionError:
        raise InputError(_TOO_DEEP) from None


def _parse(text: str) -> exp.Expr:
    try:
        trees = [tree for tree in Dialect().parse_into(exp.Condition, text) if tree]
    except SqlglotError as error:
        if isinstance(error.__cause__, RecursionError):
            raise InputError(_TOO_DEEP) from None
        faults = error.errors if isinstance(error, ParseError) else []
        cause = f"it goes wrong at {faults[0]['highlight']!r}" if faults else first_line(error)
        raise InputError(f"cannot read it as SQL: {cause}; a name with spaces goes in double quotes") from None
    if len(trees) != 1:
        raise InputError("it must be one SQL expression")
    if query := trees[0].find(exp.Query):
        raise unsupported(query)
    return trees[0]


def _translated(entry: Entry, tree: exp.Expr, database: Database, names: Names, earlier: Definitions) -> Definition:
    references = {written: names.find(written) for written in map(written_name, tree.find_all(exp.Column))}
    if not references:
        raise InputError("it must use a column")
    owner, paths = owner_of(database, dict.fromkeys(reference.table for reference in references.values()))
    meanings: dict[str, Expression] = {}
    for written, reference in references.items():
        term = earlier.get((reference.holder, reference.column))
        path = (*paths[reference.table], *reference.path)
        meanings[written] = seen_along(path, term.meaning if term else reference.column, database)
    translator = Translator(Scan.of(database, owner), meanings)
    meaning = translator.condition(tree) if entry.section == "conditions" else translator.value(tree)
    _check_size(meaning)
    return Definition(entry, owner, meaning)


def _check_size(meaning: Expression) -> None:
    if _nesting(meaning) > MAX_NESTING:
        raise InputError(_TOO_DEEP)
    if sum(1 for _ in walk(meaning)) > MAX_PARTS or _products(meaning) > MAX_PRODUCTS:
        raise InputError("it is too large, once the terms that it uses are written out")


def _nesting(argument: Argument) -> int:
    return 1 + max(map(_nesting, argument.arguments)) if isinstance(argument, Call) else 0


def _products(argument: Argument) -> int:
    if not isinstance(argument, Call):
        return 1
    counts = map(_products, argument.arguments)
    return math.prod(counts) if argument.name in ("times", "divide") else sum(counts)
