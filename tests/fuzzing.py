"""Text that is nearly a number, a date or a program, and what must hold for any text."""

from contextlib import suppress

from executors import InputError, Program, ProgramError
from executors.files import tidy_table
from executors.values.amounts import read_amount
from executors.values.dates import read_day, read_time
from executors.values.prose.dates import first_date
from executors.values.prose.numbers import first_number

_NUMBER = """0 1 9 00 12 007 1234 999999999999999999 , . - − + ( ) $ € % e E e-300 e999 k M m km h min ft ' " / : ½ ²
    < > pm days million USD CR W to * [1] ١ １ inf nan [ ]"""
_DATE = "0 1 00 02 13 29 31 0000 2024 9999 - / . , T Z : +01:00 -23 pm May Sept März Q4 Mon th of ' 年 UTC EST 12:30 ²"
_PROGRAM = r"""equals( select( count( top( phrase( date( number( ) , | "a" "2024-00-00" "1.5"
    1 - 1e999 0x1 " ' \ [ { : f ( \0"""
PIECES = {"number": _NUMBER, "date": _DATE, "program": _PROGRAM}
SEEDS = {
    "number": ["-$1,200.50", "5 ft 11 in", "1 day 2:00:00", "(1.2M)", "18-29", "1.2 million people", "(0, 5]"],
    "date": ["2024-03-02T13:40:00+01:00", "Mon, 3rd of May 2001", "1/2/24 1:05 pm", "Q1 2024"],
    "program": ['equals("a", date("2024-03-00")) | top("b", 3) | sum("c")', 'less("a", number("1.5")) | count()'],
}


def text_like(parser, random):
    pieces = [*PIECES[parser].split(), " ", " "]
    parts = list(random.choice(SEEDS[parser])) if random.random() < 0.5 else []
    for _ in range(random.randint(1, 3 if parts else 8)):
        place = random.randint(0, len(parts))
        parts[place : place + random.randint(0, 2)] = [random.choice(pieces)]
    return "".join(parts)


def parse(parser, text):
    if parser == "number":
        return read_amount(text), read_amount(text, ","), first_number(text)
    if parser == "date":
        return read_day(text), read_time(text), first_date(text)
    with suppress(ProgramError):
        program = Program.parse(text)
        assert Program.parse(str(program)) == program


def check(parser, random):
    """Each text alone, and then together as a column, whose keys must be in some order."""
    texts = [text_like(parser, random) for _ in range(4)]
    for text in texts:
        parse(parser, text)
    if parser != "program":
        with suppress(InputError):
            table = tidy_table([["K", "V"], *(["k", text] for text in [random.choice(SEEDS[parser]), *texts])])
            assert table.columns[1].by_key.ascending is not None and table.parts
