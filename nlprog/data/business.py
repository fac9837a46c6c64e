"""A generated dataset of everyday questions about business tables. The same ones are drawn every time."""

import datetime
import json
import re
import tomllib
from random import Random

import msgspec

from executors.errors import InputError, ProgramError
from executors.language.interpreter import interpret
from executors.language.program import Program
from executors.matching import SetAnswer
from executors.values.printing import answer_items, render, spoken
from executors.values.types import Date
from nlprog.data.business_tables import Drawn, Field, Subjects, draw_table
from nlprog.data.dataset import Dataset, Example
from nlprog.support.resources import resource

_TABLES = {"train": 36, "dev": 12}
"""Per subject."""
_QUESTIONS = 14
"""Per table."""
_STRANGERS = 0.12
"""The share of names and values that are swapped for one which the table lacks."""
_SLIPS = 0.06
_RANKS = {2: "(two|2) (second|second|2nd)", 3: "(3|three) (third|3rd)", 4: "(four|4) fourth", 5: "(5|five) fifth"}
_CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")

_Templates = dict[str, list[str]]


class Business(Dataset):
    def __init__(self) -> None:
        folder = resource("datasets") / "business"
        self._subjects = msgspec.toml.decode((folder / "subjects.toml").read_bytes(), type=Subjects)
        self._templates: dict[str, _Templates] = tomllib.loads((folder / "questions.toml").read_text("utf-8"))

    def load(self, split: str) -> list[Example]:
        if split not in _TABLES:
            raise InputError(f"the business data has the splits {' and '.join(_TABLES)}")
        examples: list[Example] = []
        for subject in self._subjects.subject:
            random = Random(subject.nouns)
            for _ in range(_TABLES[split] * (subject.dev == (split == "dev"))):
                drawn, wanted = draw_table(self._subjects, subject, random), len(examples) + _QUESTIONS
                while len(examples) < wanted:
                    if asked := self._ask(drawn, random):
                        examples.append(Example(f"{split}-{len(examples)}", asked[0], drawn.table, asked[1]))
        return examples

    def _ask(self, drawn: Drawn, random: Random) -> tuple[str, SetAnswer] | None:
        """None if the kind that was drawn does not suit the table."""

        def pick(section: str) -> tuple[str, str]:
            unfit = "=" if drawn.subject.repeats else "-"
            options = [
                (p, text) for p, texts in self._templates[section].items() for text in texts if text[:1] != unfit
            ]
            program, text = random.choice(options)
            return program, text.lstrip("=-")

        program, text = pick("kinds")
        for key, section in (("s", "scopes"), ("w", "conditions")):
            steps, words = pick(section) if f"{{{key}}}" in text else ("", "")
            program, text = program.replace(f"{{{key.upper()}}}", steps), text.replace(f"{{{key}}}", words)
        fillings = _fillings(self._subjects, drawn, random)
        try:
            question = _choose(text, random).format(**fillings)
            items = answer_items(interpret(Program.parse(program.format(**fillings)), drawn.table))
        except (KeyError, ProgramError):
            return None
        if not items and random.random() < 0.5:
            return None
        question = question[0].upper() + question[1:]
        question = question.lower() if random.random() < 0.25 else question
        return question.rstrip("?.") if random.random() < 0.2 else question, SetAnswer.of(items)


def _fillings(subjects: Subjects, drawn: Drawn, random: Random) -> dict[str, str]:
    """What stands for each placeholder: in capitals for a program, and in lower case for a question."""
    subject, table, fields = drawn
    one, many = subject.nouns.split(", ")
    fillings = {"one": one, "many": many}
    roles = {role: fields[role][0] for role in ("id", "name", "thing", "date", "note") if fields[role]}
    roles |= zip("xy", random.sample(fields["figure"], 2), strict=True)
    roles |= zip("gh", random.sample(fields["group"], len(fields["group"])), strict=False)
    roles["c"] = random.choice([column for role, column in roles.items() if role not in ("x", "id", "note")])
    for role, field in roles.items():
        said = random.choice(field.said)
        fillings |= {role.upper(): json.dumps(field.header), role: said, f"{role}s": _plural(said)}
    for role, keys in {"name": ["a", "b"], "g": ["k", "j"], "h": ["l"], "thing": ["t"], "id": ["key"]}.items():
        values = list(dict.fromkeys(roles[role].cells)) if role in roles else []
        for key, value in zip(keys, random.sample(values, len(values)), strict=False):
            value = value if len(keys) > 1 and key != keys[0] else _maybe_stranger(subjects, roles[role], value, random)
            is_number = isinstance(table.by_name[roles[role].header].values[0], float)
            fillings |= {key.upper(): value if is_number else json.dumps(value), key: _as_typed(value, values, random)}

    figures = table.by_name[roles["x"].header].keys_at(table.body)
    low, high = sorted(float(f"{figure:.2g}") for figure in random.sample(figures, 2))
    sizes = {"low": low, "high": high, "huge": float(f"{2 * max(figures):.1g}"), "exact": random.choice(figures)}
    fillings |= {key: render(size) for key, size in sizes.items()}
    size_of = dict(zip(roles["name"].cells, figures, strict=True))
    if all(fillings.get(key) in size_of for key in "ab"):
        fillings["small"], fillings["big"] = sorted((fillings["a"], fillings["b"]), key=size_of.__getitem__)
    rank = random.choice([2, 2, *_RANKS])
    fillings |= zip(("N", "n", "nth"), (str(rank), *_choose(_RANKS[rank], random).split()), strict=True)

    day = random.choice(table.by_name[roles["date"].header].keys_at(table.body))
    other = datetime.date(*day) + datetime.timedelta(random.randint(-700, 700))
    dates = {"year": Date(day.year), "month": Date(day.year * (random.random() < 0.7), day.month), "day": day}
    for key, date in (dates | {"no_day": Date(other.year, other.month, other.day)}).items():
        fillings[key.upper()] = f'date("{date}")'
        fillings[key] = str(date) if date.day and random.random() < 0.5 else spoken(date)
    fillings |= {f"DATE_{part.upper()}": json.dumps(f"{roles['date'].header} ({part})") for part in ("year", "month")}
    fillings["dated"], fillings["happen"] = subject.date.split("|")[1:]
    if verbs := subject.act.split(", ") if subject.act else []:
        at = random.randrange(0, len(verbs), 2)
        fillings["act"], fillings["acted"] = verbs[at : at + 2]
    return fillings


def _maybe_stranger(subjects: Subjects, field: Field, value: str, random: Random) -> str:
    """Now and then a value that the column lacks. It often shares a word with one that it has."""
    if random.random() > _STRANGERS:
        return value
    if field.contents == "id":
        return re.sub(r"\d+", lambda digits: str(int(digits[0]) + 500).zfill(len(digits[0])), value)
    if field.contents in subjects.words:
        new, shared = subjects.name(field.contents, random).split(), random.randrange(-2, 2)
        return " ".join(value.split()[i] if i == shared and len(new) > 1 else word for i, word in enumerate(new))
    others = [group.partition(": ")[2] for subject in subjects.subject for group in subject.groups if "," in group]
    return random.choice([word for word in ", ".join(others).split(", ") if len(word) > 4 and word != "false"])


def _as_typed(value: str, others: list[str], random: Random) -> str:
    """The value as a question might have it: whole, with a slip, or by a first word that no other value has."""
    first, chance = value.split()[0], random.random()
    if chance < _SLIPS and len(first) > 5 and first.isalpha():
        at = random.randrange(2, len(first) - 1)
        return value[:at] + random.choice(["", "a", "e", "o", value[at] * 2]) + value[at + 1 :]
    is_alone = value in others and sum(first in other for other in others) == 1
    return first if chance > 1 - _SLIPS and is_alone else value


def _plural(noun: str) -> str:
    if noun.endswith(("ch", "us")):
        return f"{noun}es"
    return noun if noun.endswith("s") else re.sub(r"(?<![aeou])y$", "ie", noun) + "s"


def _choose(text: str, random: Random) -> str:
    """Settle each (this|that), the innermost first."""
    while _CHOICE.search(text):
        text = _CHOICE.sub(lambda match: random.choice(match[1].split("|")), text)
    return text
