"""Folders as values, for machines that share no disk."""

import tempfile
from pathlib import Path
from typing import TypeAlias

from nlprog.decoding.parser import Parser
from nlprog.storage.models import load_parser, save_parser
from nlprog.support.files import write_atomically

FolderContents: TypeAlias = dict[str, bytes]


def pack(folder: Path) -> FolderContents:
    files = (path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def unpack(contents: FolderContents, folder: Path) -> None:
    # A checkpoint says that its run is finished, so it comes last.
    for name in sorted(contents, key=lambda name: name.endswith(".pt")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, contents[name])


def pack_parser(parser: Parser) -> FolderContents:
    with tempfile.TemporaryDirectory() as folder:
        save_parser(parser, Path(folder))
        return pack(Path(folder))


def unpack_parser(contents: FolderContents) -> Parser:
    with tempfile.TemporaryDirectory() as folder:
        unpack(contents, Path(folder))
        return load_parser(Path(folder))
