"""Benchmark archives: downloaded once, and read in place. Nothing is ever unpacked onto the disk."""

import tarfile
import tomllib
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from executors.errors import InputError
from nlprog.support.resources import cache_folder, resource

MAX_BYTES = 2 << 30
T = TypeVar("T")


def download(benchmark: str) -> Path:
    """The benchmark's official archive in the user's cache, fetched and checked against its manifest if missing."""
    import pooch

    manifest = tomllib.loads((resource("datasets") / f"{benchmark}.toml").read_text(encoding="utf-8"))
    url = manifest["url"]
    cache = cache_folder()
    try:
        return Path(pooch.retrieve(url, f"sha256:{manifest['sha256']}", url.rsplit("/")[-1], cache, progressbar=True))
    except (OSError, ValueError, KeyboardInterrupt) as error:
        cause = "its hash is wrong" if "hash" in str(error) else type(error).__name__
        raise InputError(f"could not download {url} ({cause}); fetch it yourself and pass it with --data") from None


class Archive:
    """The files with the given endings in a folder, zip or tar archive, by their paths below the top folder."""

    def __init__(self, path: Path, endings: tuple[str, ...]) -> None:
        self.path = path
        if not path.exists():
            raise InputError(f"--data {path} does not exist")
        self._readers = {f"/{name}": read for name, read in self._guarded(partial(self._list, endings)).items()}

    def __getstate__(self) -> dict[str, object]:
        """A copy holds the files' content, because it may be going to a machine without them."""
        return {"path": self.path, "_readers": {name: partial(bytes, self.read(name)) for name in self._readers}}

    def folder_of(self, landmark: str) -> str:
        """The prefix of the files that lie beside `landmark`, however deep the archive nests them."""
        prefixes = [name.removesuffix(landmark) for name in self._readers if name.endswith(f"/{landmark}")]
        if not prefixes:
            raise InputError(f"--data {self.path} is not this benchmark: it holds no {landmark}")
        return min(prefixes, key=len)

    def __contains__(self, name: str) -> bool:
        return name in self._readers

    def read(self, name: str) -> bytes:
        if name not in self:
            raise InputError(f"{self.path} has no file {name.lstrip('/')}")
        return self._guarded(self._readers[name])

    def _list(self, endings: tuple[str, ...]) -> dict[str, Callable[[], bytes]]:
        if self.path.is_dir():
            files = (file for file in self.path.rglob("*") if file.name.endswith(endings))
            return {file.relative_to(self.path).as_posix(): file.read_bytes for file in files}
        if zipfile.is_zipfile(self.path):
            zipped = zipfile.ZipFile(self.path)
            members = [member for member in zipped.infolist() if member.filename.endswith(endings)]
            self._check_size(sum(member.file_size for member in members))
            return {member.filename: partial(zipped.read, member) for member in members}
        readers: dict[str, Callable[[], bytes]] = {}
        size = 0
        with tarfile.open(self.path) as tarred:
            for entry in tarred:
                self._check_size(size := size + entry.size)
                if entry.isfile() and entry.name.endswith(endings) and (stream := tarred.extractfile(entry)):
                    readers[entry.name] = partial(bytes, stream.read())
        return readers

    def _check_size(self, size: int) -> None:
        if size > MAX_BYTES:
            raise InputError(f"{self.path} unpacks to more than {MAX_BYTES >> 30} GiB")

    def _guarded(self, action: Callable[[], T]) -> T:
        try:
            return action()
        except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError):
            raise InputError(f"{self.path} is damaged, or is not a zip or tar archive") from None
