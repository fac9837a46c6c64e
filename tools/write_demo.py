"""Writes datasets/demo from domains.toml and questions.toml: python -m tools.write_demo

Programs only work out the answers. They are not written, so the demo teaches from answers alone.
"""

import csv
import datetime
import json
import re
import tomllib
from pathlib import Path
from random import Random

from executors import Program, ProgramError, Table, answer_items, interpret

HERE = Path(__file__).with_name("demo")
DEMO = HERE.parents[1] / "datasets" / "demo"
DATE_FORMATS = ("{0:%Y-%m-%d}", "{0:%B} {0.day}, {0.year}", "{0.day} {0:%b %Y}")
RANKS = {2: ("two", "second"), 3: ("3", "third"), 4: ("four", "4th")}
STRANGERS = ("Zorblax", "Quentin Marsh", "Umber Point", "Vireo", "Yarrow Gate", "Wendover", "Tamsin Rook")
STREETS = ("Mill Lane", "Station Road", "Chapel Street", "Quay Side", "Park Avenue", "Orchard Close")
TOWNS = ("Alnby", "Burwick", "Cotham", "Dunsford", "Eastry")


def listed_table(random, domain, variant):
    names = random.sample(domain["names"].split(", "), random.randint(9, 13))
    kinds, notes = domain["kinds"].split(", "), domain["notes"].split(", ")
    xs, ys = (random.sample(range(20, random.choice([300, 3000])), len(names)) for _ in range(2))
    header, rows = list(domain["columns"]), []
    for name, x, y in zip(names, xs, ys, strict=True):
        day = datetime.date(2015, 1, 1) + datetime.timedelta(random.randrange(6 * 365))
        figure = domain.get("format", "{}").format(x)
        kind = random.choices(kinds, [4, 3, 2, 2])[0]
        rows.append([name, kind, figure, str(y), DATE_FORMATS[variant].format(day), random.choice([*notes, "", ""])])
    extras = [
        {"Contract": lambda: f"{(start := random.randint(1990, 2010))}–{start + random.randint(1, 14)}"},
        {
            "Vote": lambda: f"{random.randint(30, 90)}-{random.randint(1, 29)}",
            "Response time": lambda: f"{random.randint(1, 20)}:{random.randint(0, 59):02}",
        },
        {"Address": lambda: f"{random.choice(STREETS)}, {random.choice(TOWNS)}"},
    ][variant]
    header += extras
    rows = [row + [draw() for draw in extras.values()] for row in rows]
    if variant == 2:
        rows.append(["Total", "", domain.get("format", "{}").format(sum(xs)), str(sum(ys)), "", "", ""])
    order = [0, *random.sample(range(1, len(header)), len(header) - 1)]
    return [[row[i] for i in order] for row in (header, *rows)]


def sideways_table(random, domain):
    names = random.sample(domain["names"].split(", "), 6)
    figures = [[name, *map(str, random.sample(range(10, 500), 4))] for name in names]
    return [[domain["columns"][0], "Q1", "Q2", "Q3", "Q4"], *figures]


def fillings(random, domain, table):
    """What stands for each placeholder: in a program, and in a question."""
    name, kind, x, y, date, note = domain["columns"]
    x, y = random.sample([x, y], 2)
    headers = {"name": name, "kind": kind, "x": x, "y": y, "date": date, "note": note}
    values = {key.upper(): json.dumps(header, ensure_ascii=False) for key, header in headers.items()}
    values |= {"DATE_YEAR": f'"{date} (year)"', "DATE_MONTH": f'"{date} (month)"', "n": random.choice(list(RANKS))}
    values["a"], values["b"] = random.sample(table.by_name[name].values_at(table.body), 2)
    values["stranger"] = random.choice(STRANGERS)
    if kind in table.by_name:
        values["k"], values["j"] = random.sample(table.by_name[kind].by_value.ascending, 2)
        values["low"], values["high"] = sorted(map(int, random.sample(table.by_name[x].keys_at(table.body), 2)))
        values["year"] = random.choice(table.by_name[date].keys_at(table.body)).year
    spoken = {key: re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", header).lower() for key, header in headers.items()}
    spoken |= dict(zip(("one", "many", "n", "nth"), (*domain["nouns"], *RANKS[values["n"]]), strict=True))
    return values, values | spoken


def questions(random, domain, table, templates):
    for template, phrasings in templates.items():
        values, spoken = fillings(random, domain, table)
        try:
            program = Program.parse(template.format(**values))
            answer = answer_items(interpret(program, table))
        except ProgramError:
            continue
        if answer or "{stranger}" in template:
            question = random.choice(phrasings).format(**spoken)
            yield program, question[0].upper() + question[1:], answer


def write(folder):
    """Write the demo, and return the programs that gave its answers."""
    domains, templates = (tomllib.loads((HERE / f"{n}.toml").read_text("utf-8")) for n in ("domains", "questions"))
    across = {template: phrasings for template, phrasings in templates.items() if "est_column" in template}
    down = {template: phrasings for template, phrasings in templates.items() if template not in across}
    (folder / "tables").mkdir(parents=True, exist_ok=True)
    lines, programs = {"train": [], "dev": []}, []
    for domain in domains["domain"]:
        random = Random(domain["nouns"][1])
        grids = [*(listed_table(random, domain, variant) for variant in range(3)), sideways_table(random, domain)]
        for number, grid in enumerate(grids, 1):
            path = f"tables/{domain['nouns'][1]}-{number}.csv"
            with (folder / path).open("w", encoding="utf-8", newline="") as file:
                csv.writer(file, lineterminator="\n").writerows(grid)
            table = Table(grid[0], grid[1:])
            for fitting in [across, across] if grid is grids[-1] else [down]:
                for program, question, answer in questions(random, domain, table, fitting):
                    line = json.dumps({"table": path, "question": question, "answer": answer}, ensure_ascii=False)
                    lines["dev" if domain.get("dev") else "train"].append(line + "\n")
                    programs.append(program)
    for split, written in lines.items():
        (folder / f"{split}.jsonl").write_text("".join(dict.fromkeys(written)), "utf-8", newline="\n")
    return programs


if __name__ == "__main__":
    write(DEMO)
