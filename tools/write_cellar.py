"""Writes datasets/cellar, the fine-tuning tutorial's data: python -m tools.write_cellar

A wine merchant's stock lists, whose headers are the trade's abbreviations. All of it is model-written. Dev has its own
tables, and the last phrasing of each kind is never trained on.
"""

import csv
import json
from pathlib import Path
from random import Random

from executors import Program, Table, answer_items, interpret

CELLAR = Path(__file__).parents[1] / "datasets" / "cellar"
HEADER = ["cuvee", "dom", "aoc", "vtg", "abv", "rs", "pp", "btl", "eur"]
WORDS = "Clos Les|Vieilles Grandes Petites Belles Hautes|Pierres Vignes Roches Terres Combes Plantes Croix Dames"
MAKERS = "Aubert Brunel Chave Dupont Fabre Girard Huet Joly".split()
PLACES = "Chablis Vouvray Sancerre Bandol Morgon Chinon".split()
KINDS = {
    'argmax("abv") | select("cuvee")': (
        "Which wine is the strongest?|What has the most alcohol?|Name our strongest wine."
    ),
    'argmax("rs") | select("cuvee")': (
        "Which wine is the sweetest?|What has the most sugar?|Name the sweetest one we have."
    ),
    'argmin("rs") | select("cuvee")': (
        "Which wine is the driest?|What has the least sugar?|Name the driest one we have."
    ),
    'argmin("vtg") | select("cuvee")': "Which wine is the oldest?|What has aged longest?|Name the oldest wine we hold.",
    'argmax("pp") | select("cuvee")': "Which wine is rated best?|What did critics like most?|Name our best rated wine.",
    'equals("aoc", "{p}") | argmin("eur") | select("cuvee")': (
        "What is the cheapest {p}?|Which {p} costs least?|Find me the cheapest {p}."
    ),
    'equals("aoc", "{p}") | sum("btl")': (
        "How much {p} is in stock?|How many bottles of {p} are left?|What is our stock of {p}?"
    ),
    'equals("cuvee", "{w}") | select("dom")': "Who makes {w}?|Which grower is behind {w}?|Who is {w} made by?",
    'equals("cuvee", "{w}") | select("aoc")': "Where is {w} from?|What appellation is {w}?|Where does {w} come from?",
    'equals("cuvee", "{w}") | select("abv")': (
        "How strong is {w}?|How much alcohol is in {w}?|How strong a wine is {w}?"
    ),
    'equals("cuvee", "{w}") | select("pp")': "How was {w} rated?|What did critics give {w}?|What is the rating of {w}?",
    'equals("cuvee", "{w}") | select("eur")': "What does {w} cost?|How dear is {w}?|How much does {w} cost?",
    'equals("dom", "{m}") | count()': (
        "How many wines does {m} make?|Count the wines by {m}.|How many of our wines are by {m}?"
    ),
    'greater("pp", {n}) | count()': (
        "How many wines are rated over {n}?|How many scored above {n}?|Count those rated above {n}."
    ),
}


def stock_list(random):
    names = {" ".join(random.choice(words.split()) for words in WORDS.split("|")) for _ in range(14)}
    ranges = (range(1995, 2024), range(110, 155), range(1, 90), range(84, 101), range(1, 200), range(9, 150))
    columns = (random.sample(choices, len(names)) for choices in ranges)
    rows = zip(random.sample(sorted(names), len(names)), *columns, strict=True)
    return [
        [name, random.choice(MAKERS), random.choice(PLACES), year, abv / 10, *rest] for name, year, abv, *rest in rows
    ]


def write(folder):
    random = Random(0)
    (folder / "tables").mkdir(parents=True, exist_ok=True)
    for split, tables in (("train", 20), ("dev", 10)):
        lines = []
        for number in range(1, tables + 1):
            rows, path = stock_list(random), f"tables/{split}-{number}.csv"
            with (folder / path).open("w", encoding="utf-8", newline="") as file:
                csv.writer(file, lineterminator="\n").writerows([HEADER, *rows])
            for template in random.sample(list(KINDS), 10):
                values = dict(zip("wmp", random.choice(rows), strict=False), n=random.randint(86, 96))
                phrasings = KINDS[template].split("|")
                question = random.choice(phrasings if split == "dev" else phrasings[:-1]).format(**values)
                answer = answer_items(interpret(Program.parse(template.format(**values)), Table(HEADER, rows)))
                lines.append(json.dumps({"table": path, "question": question, "answer": answer}) + "\n")
        (folder / f"{split}.jsonl").write_text("".join(lines), "utf-8", newline="\n")


if __name__ == "__main__":
    write(CELLAR)
