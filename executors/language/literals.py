"""A program's values, as text and back."""

import ast
import json
import math
import re
from decimal import Decimal
from typing import Any

from executors.errors import ProgramError
from executors.language.declaration import RANKS
from executors.values.numbers import Exact, as_number
from executors.values.printing import render
from executors.values.relative import Ago
from executors.values.types import Date, Literal, Moment, Phrase

MAX_RANK = 1_000_000_000
LITERAL_FORMS = ("phrase", "date", "number", "ago")
"""They are written as calls."""
_DATE = r"[0-9]{4}-(?:0[0-9]|1[0-2])-(?:[0-2][0-9]|3[01])"
_MOMENT = _DATE + r" [0-2][0-9]:[0-5][0-9]:(?P<second>[0-5][0-9](?:\.[0-9]{1,9})?)"
_DECIMAL = r"-?[0-9]{1,120}(?:\.[0-9]{1,120})?"


def fits(literal: object, expected: Any) -> bool:
    if expected in RANKS:
        return isinstance(literal, float) and literal.is_integer() and 1 <= literal <= MAX_RANK
    if isinstance(literal, float) and not math.isfinite(literal):
        return False
    return isinstance(literal, expected) and not (isinstance(literal, str) and "\0" in literal)


def print_literal(literal: Literal) -> str:
    if isinstance(literal, Phrase):
        return f"phrase({print_literal(literal.text)})"
    if isinstance(literal, Exact):
        return f'number("{literal!r}")'
    if isinstance(literal, Ago):
        return f'ago({literal.number}, "{literal.unit}")'
    if isinstance(literal, Date | Moment):
        return f'date("{literal}")'
    return json.dumps(literal, ensure_ascii=False) if isinstance(literal, str) else render(literal)


def parse_literal(node: ast.expr) -> Literal:
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.Constant(int(number) | float(number)) if not isinstance(number, bool) and number < 1e308:
            return as_number(Decimal(number)) if isinstance(number, int) and number < 1e39 else float(number)
        case ast.Call(ast.Name("number"), [ast.Constant(str(text))], []) if re.fullmatch(_DECIMAL, text):
            return as_number(Decimal(text))
        case ast.UnaryOp(ast.USub(), ast.Constant() as size) if isinstance(value := parse_literal(size), float):
            return -value
        case ast.Call(ast.Name("ago"), [size, ast.Constant(str(unit))], []) if isinstance(
            n := parse_literal(size), float
        ):
            if n.is_integer():
                return Ago(int(n), unit)
        case ast.Call(ast.Name("phrase"), [ast.Constant(str(text))], []):
            return Phrase(text)
        case ast.Call(ast.Name("date"), [ast.Constant(str(text))], []) if re.fullmatch(_DATE, text):
            return Date(*map(int, text.split("-")))
        case ast.Call(ast.Name("date"), [ast.Constant(str(text))], []) if found := re.fullmatch(_MOMENT, text):
            year, month, day, hour, minute = map(int, re.split("[- :]", text)[:5])
            return Moment(year, month, day, round(3600 * hour + 60 * minute + float(found["second"]), 9))
    raise ProgramError(f'expected text, a number, phrase("…") or date("yyyy-mm-dd") at character {node.col_offset + 1}')
