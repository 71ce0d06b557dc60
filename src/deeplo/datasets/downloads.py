"""Files of public corpora: pinned by commit and hash, and downloaded once into the user's cache."""

import csv
import functools
import hashlib
import os
import shutil
import urllib.parse
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from deeplo.core.errors import InputError
from deeplo.core.system.files import cache_folder, content_hash, replacing
from deeplo.core.system.windows import long_path
from deeplo.formats.text_file import TextFile

ORIGIN = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 30
_ATTEMPTS = 2
_SCRATCH_NAME_LENGTH = 20


@dataclass(frozen=True)
class Pin:
    """A pin names a file on GitHub. `hash` is `sha256:HEX`, or `git:HEX` for the hash that git gives it."""

    repository: str
    commit: str
    path: str
    hash: str

    def __str__(self) -> str:
        return f"{self.repository}/{self.path}"

    @property
    def cached(self) -> Path:
        return long_path(cache_folder() / "downloads" / self.repository / self.commit / self.path, _SCRATCH_NAME_LENGTH)

    def matches(self, file: Path) -> bool:
        if not file.is_file():
            return False
        if self.hash.startswith("sha256:"):
            return self.hash == f"sha256:{content_hash(file)}"
        content = file.read_bytes()
        return self.hash == "git:" + hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()

    def sources(self) -> list[str | Path]:
        """List the places to try: `DEEPLO_MIRROR`, which is laid out as OWNER/REPOSITORY/PATH, then GitHub."""
        origin = f"{ORIGIN}/{self.repository}/{self.commit}/{urllib.parse.quote(self.path)}"
        mirror = os.environ.get("DEEPLO_MIRROR", "")
        if mirror.startswith(("http://", "https://")):
            return [f"{mirror.rstrip('/')}/{urllib.parse.quote(str(self))}", origin]
        if mirror.startswith("file://"):
            mirror = urllib.request.url2pathname(mirror.removeprefix("file://"))
        return [long_path(Path(mirror).expanduser() / str(self)), origin] if mirror else [origin]

    def is_on_disk(self) -> bool:
        """Whether `fetch` can do without the network."""
        return any(isinstance(place, Path) and self.matches(place) for place in (self.cached, *self.sources()))

    def fetch(self) -> Path:
        """Return the cached file, downloading it if it is missing or damaged. Only a verified copy is kept."""
        if self.matches(self.cached):
            return self.cached
        failures = {}
        for source in self.sources():
            for _ in range(_ATTEMPTS):
                try:
                    with replacing(self.cached) as scratch:
                        _copy(source, scratch)
                        if not self.matches(scratch):
                            raise _SourceError("its content is not the pinned file")
                    return self.cached
                except _SourceError as error:
                    failures[source] = error
        tried = "; ".join(f"{source} ({error})" for source, error in failures.items())
        raise InputError(
            f"Could not get {self}. Tried {tried}. "
            f"Check your connection, or set DEEPLO_MIRROR to a folder or URL that holds {self}."
        )

    def lines(self) -> list[str]:
        return [line for _, line in TextFile(self.fetch()).lines()]


class _SourceError(Exception):
    """The source is at fault, not the disk, so another may do better."""


def _copy(source: str | Path, destination: Path) -> None:
    if isinstance(source, Path):
        if not source.is_file():
            raise _SourceError("no such file")
        shutil.copyfile(source, destination)
        return
    import pooch
    import requests

    try:
        pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)(source, str(destination), None)
    except requests.HTTPError as error:
        raise _SourceError(f"HTTP status {error.response.status_code}") from None
    except requests.exceptions.ChunkedEncodingError:
        raise _SourceError("the reply was cut off") from None
    except requests.RequestException:
        raise _SourceError("no connection") from None


@functools.cache
def catalogue(name: str) -> tuple[Pin, ...]:
    """Read the pins in `corpora/pins/NAME.tsv`."""
    with (Path(__file__).parents[1] / "corpora" / "pins" / f"{name}.tsv").open(encoding="utf-8", newline="") as file:
        return tuple(Pin(**row) for row in csv.DictReader(file, delimiter="\t"))


def find_pin(name: str, repository: str, path: str) -> Pin:
    for pin in catalogue(name):
        if (pin.repository, pin.path) == (repository, path):
            return pin
    raise InputError(f"{repository}/{path} is not a pinned file. Give your own files as dataset.train, .dev and .test.")
