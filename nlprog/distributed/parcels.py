"""Folders as values, for machines that share no disk."""

import tempfile
from pathlib import Path
from typing import TypeAlias

from nlprog.files import write_atomically
from nlprog.policy.network import Policy
from nlprog.policy.store import load_policy, save_policy

Parcel: TypeAlias = dict[str, bytes]


def pack(folder: Path) -> Parcel:
    files = (path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def unpack(parcel: Parcel, folder: Path) -> None:
    # A checkpoint says that its run is finished, so it comes last.
    for name in sorted(parcel, key=lambda name: name.endswith(".pt")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, parcel[name])


def pack_policy(policy: Policy) -> Parcel:
    with tempfile.TemporaryDirectory() as folder:
        save_policy(policy, Path(folder))
        return pack(Path(folder))


def unpack_policy(parcel: Parcel) -> Policy:
    with tempfile.TemporaryDirectory() as folder:
        unpack(parcel, Path(folder))
        return load_policy(Path(folder))
