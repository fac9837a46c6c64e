"""One label, typed in several ways."""

import re
import unicodedata
from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from executors.files.columns.names import Topic, is_about, names_codes
from executors.files.columns.raw import RawColumn
from executors.files.sheet import listed, quoted
from executors.tables.cells import Cells
from executors.tables.meaning import Meaning

_WORDS = re.compile(r"(?:[^\W\d_]|[ '’&,()-])+")
_PUNCTUATION = r"[.,]* [ ,]+|[.,]+ |[.,]+$|\b-\b"
"""What counts as a space. Python and Arrow read this pattern alike."""


def read_labels(raw: RawColumn) -> Meaning:
    """Give "North", "north" and "North." their commonest spelling, so that they are one value."""
    cells = raw.cells
    if raw.has_schema or names_codes(raw.name) or is_about(raw.name, Topic.VERBATIM):
        return Meaning.text(raw.name, cells, raw.traits)
    plain = pc.replace_substring_regex(pc.utf8_lower(_normalised(cells.distinct)), _PUNCTUATION, " ")
    groups = Cells(pc.utf8_trim_whitespace(pc.replace_substring(plain, "’", "'"))).codes
    (alike,) = (np.bincount(groups)[groups] > 1).nonzero()
    alike = alike[np.argsort(-np.bincount(cells.codes)[alike], kind="stable")]
    spellings: dict[int, dict[int, str]] = defaultdict(dict)
    for position, text in zip(alike.tolist(), cells.texts(alike), strict=True):
        spellings[groups[position]][position] = text
    changes, told = dict[int, str](), []
    for group in filter(_are_one_label, spellings.values()):
        (_, usual), *others = group.items()
        changes |= {position: usual for position, _ in others}
        told += [f"{quoted(text)} as {quoted(usual)}" for _, text in others]
    if not changes:
        return Meaning.text(raw.name, cells, raw.traits)
    traits = raw.traits._replace(notes=(f"In {raw.name}, spellings were merged: {listed(told)}.",))
    return Meaning.text(raw.name, cells.respelled(list(changes), list(changes.values())), traits)


def _are_one_label(group: dict[int, str]) -> bool:
    """Not codes, nor two letters, nor spellings such as Mbps and MBps, whose capitals someone chose."""
    if len({unicodedata.normalize("NFC", text) for text in group.values()}) == 1:
        return True
    texts = [re.sub(_PUNCTUATION, " ", unicodedata.normalize("NFKC", text)).strip() for text in group.values()]
    if not all(map(_WORDS.fullmatch, texts)) or (len(texts[0]) < 3 and texts[0].lower() != "no"):
        return False
    chosen = {
        re.sub(r"\b\w", lambda first: first[0].lower(), text).replace("’", "'")
        for text in texts
        if not (text.islower() or text.isupper())
    }
    return len(chosen) < 2


def _normalised(texts: pa.Array) -> pa.Array:
    """One encoding for each accent and each wide letter."""
    return texts if pc.all(pc.string_is_ascii(texts)).as_py() else pc.utf8_normalize(texts, "NFKD")
