"""Writes docs/operators.md from the language's declarations: python -m tools.write_operators"""

import inspect
from pathlib import Path

from executors import Program, Step, Table
from executors.language.clauses import SIGNATURES
from executors.language.declaration import RANKS
from executors.language.expression import FUNCTIONS, Form
from executors.language.operator import OPERATORS, Role
from executors.sql import to_sql
from executors.tables.column import Kind
from executors.values.types import Bound, Literal

PAGE = Path(__file__).parents[1] / "docs" / "operators.md"
HEADER = ["Team", "Q1", "Q2", "Q3"]
ROWS = [["Ajax", "3", "1", "2"], ["Bari", "5", "4", "0"]]
LITERALS = {Literal: ["Ajax", "Bari"], Bound: [3.0, 5.0], str: ["yes", "no"]} | dict.fromkeys(RANKS, (2.0,))
RELATIVE = ("next", "previous", "above", "below", "same_as", "more_than", "less_than", "longest_run")
AFTER_A_FILTER = (*RELATIVE, "percent", "share", "whether")
INTRODUCTION = """# Operators

Each operator, in a program on a table with the columns `Team`, `Q1`, `Q2` and `Q3`, and that program's DuckDB SQL.
Then come the [clauses](#clauses) and functions of [relational programs](relations.md).
[The language](language.md) explains types and values. `python -m tools.write_operators` writes this page.
"""
HEADINGS = {Form.CONDITION: "Conditions", Form.AGGREGATE: "Aggregates", Form.SCALAR: "Values for each row"}


def example(name, operator):
    figures = iter(HEADER[1:])
    columns = tuple("Team" if Kind.TEXT in kinds and name != "same_as" else next(figures) for kinds in operator.columns)
    steps = [Step("equals", ("Team",), ("Ajax",))] if name in AFTER_A_FILTER else []
    steps.append(Step(name, columns, tuple(LITERALS[kind][i] for i, kind in enumerate(operator.literals))))
    return Program(tuple(steps if operator.role is Role.OUTPUT else [*steps, Step("select", ("Q3",))]))


def reference(heading, functions):
    """A table of clauses or functions. A parameter followed by … may be repeated, or left out."""
    lines = [f"## {heading}\n", "| Written | Gives |", "| --- | --- |"]
    for function in functions:
        names = list(inspect.signature(function.run).parameters)
        written = names[len(names) - len(function.parameters) - (function.more is not None) :]
        arguments = ", ".join(written) + ("" if function.more is None else "…")
        lines.append(f"| `{function.name}({arguments})` | {' '.join(function.run.__doc__.split())} |")
    return "\n".join(lines) + "\n"


def page():
    parts = [INTRODUCTION]
    for role in Role:
        parts.append(f"## {role.name.title()}s\n")
        for name, operator in OPERATORS.items():
            if operator.role is role:
                program = example(name, operator)
                table = Table(HEADER, ROWS + [["Total", "8", "5", "2"]] * (name == "total_row"))
                parts.append(f"**`{name}`**: {operator.function.__doc__}\n")
                parts.append(f"```sql\n-- {program}\n{to_sql(program, table)}\n```\n")
    parts.append(reference("Clauses", SIGNATURES.values()))
    for form, heading in HEADINGS.items():
        parts.append(reference(heading, (function for function in FUNCTIONS.values() if function.form is form)))
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
