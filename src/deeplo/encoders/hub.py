"""Downloads from the Hugging Face hub, which are kept in the cache of `huggingface_hub`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from deeplo.core.countdown import Countdown, Emit
from deeplo.core.errors import FULL_DISK, InputError, Notice
from deeplo.encoders.usage import USAGE_FILES

_SECONDS_TO_LIST = 10
_MEGABYTE = 1_000_000
_SMALLEST_STATED_BYTES = 20 * _MEGABYTE
_VOCABULARIES = ("tokenizer.json", "vocab.txt", "vocab.json", "*.model")
_SETTINGS = ("config.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "merges.txt")
# The formats, best first. Files are fetched in this order, which `snapshot_download` would not keep, so that an index
# in the cache proves that all its shards are there. Offline, `snapshot_download` also returns a partial folder as whole
# unless it has itself cached the commit's file list, and its patterns cannot prefer one format to another.
_WEIGHTS = (
    ("model-*.safetensors", "model.safetensors.index.json", "model.safetensors"),
    ("pytorch_model-*.bin", "pytorch_model.bin.index.json", "pytorch_model.bin"),
)


def missing_from_encoder(folder: Path) -> str | None:
    """Name the first file that a folder lacks to be a saved transformers encoder, or return None."""
    needs = {
        "config.json": ("config.json",),
        "tokenizer.json or other vocabulary": _VOCABULARIES,
        "model.safetensors or other weights": tuple(name for names in _WEIGHTS for name in names[1:]),
    }
    return next((what for what, names in needs.items() if not any(any(folder.glob(name)) for name in names)), None)


def settings_folder(name: str, revision: str | None) -> Path:
    """Download an encoder's small files at the commit that `revision` now means, and return that commit's folder.

    Without a connection, the client gives the commit that it saw last, and the files that are there have to do.
    """
    import huggingface_hub

    with _hub_errors(name):
        config = huggingface_hub.hf_hub_download(
            name, "config.json", revision=revision, tqdm_class=_progress_bar("", _ignore)
        )
    folder, names = Path(config).parent, []
    with suppress(InputError):
        names = _file_names(name, revision)
    for file in _matching(names, USAGE_FILES):
        download(name, file, folder.name, _ignore)
    return folder


def encoder_folder(name: str, revision: str | None, emit: Emit | None) -> Path:
    """Return an encoder's folder, which is named after its commit. Download it unless the cache has all of it."""
    with _hub_errors(name):
        if (config := cached_file(name, "config.json", revision)) and not missing_from_encoder(config.parent):
            return config.parent
        folder = download(name, "config.json", revision, emit).parent
    every = _file_names(name, revision)
    names = [file for file in every if "/" not in file]
    weights = next(filter(None, (_matching(names, patterns) for patterns in _WEIGHTS)), [])
    for file in (*_matching(every, USAGE_FILES), *_matching(names, (*_SETTINGS, *_VOCABULARIES)), *weights):
        download(name, file, folder.name, emit)
    if missing := missing_from_encoder(folder):
        raise InputError(f"{name} has no {missing}. Name a text encoder that transformers can load.")
    return folder


def download(repository: str, file: str, revision: str | None, emit: Emit | None) -> Path:
    """Return a file's path, downloading it if need be. Without `emit`, the hub's client shows the progress."""
    import huggingface_hub

    with _hub_errors(repository):
        if cached := cached_file(repository, file, revision):
            return cached
        bar = None if emit is None else _progress_bar(f"downloading {repository.rpartition('/')[2]}", emit)
        path = Path(huggingface_hub.hf_hub_download(repository, file, revision=revision, tqdm_class=bar))
    if emit is not None and (size := path.stat().st_size) >= _SMALLEST_STATED_BYTES:
        emit(Notice(f"Downloaded {file} of {repository}, {size / _MEGABYTE:,.0f} MB. It is kept for later runs."))
    return path


def cached_file(repository: str, file: str, revision: str | None) -> Path | None:
    import huggingface_hub

    found = huggingface_hub.try_to_load_from_cache(repository, file, revision=revision)
    return Path(found) if isinstance(found, str) else None


def _file_names(repository: str, revision: str | None) -> list[str]:
    import huggingface_hub

    with _hub_errors(repository):
        files = huggingface_hub.model_info(repository, revision=revision, timeout=_SECONDS_TO_LIST).siblings
    return [file.rfilename for file in files or ()]


def _matching(names: list[str], patterns: tuple[str, ...]) -> list[str]:
    return [name for pattern in patterns for name in sorted(names) if fnmatch(name, pattern)]


def _ignore(event: object) -> None:
    pass


def _progress_bar(stage: str, emit: Emit) -> Any:
    """Return a tqdm class that emits progress events instead of drawing a bar."""
    from huggingface_hub.utils import tqdm

    class Bar(tqdm):
        def __init__(self, total: int | None = None, initial: int = 0, **options: Any) -> None:
            super().__init__(total=total, disable=True)
            self._countdown = Countdown(emit, stage, "MB", total and total - initial, _MEGABYTE)

        def update(self, n: float | None = 1) -> None:
            self._countdown.advance(int(n or 0))

        def update_transfer(self, *details: Any, **options: Any) -> None:
            """Without this and the next, the client would count the same bytes on a second bar."""

        set_transfer_postfix_str = update_transfer

    return Bar


@contextmanager
def _hub_errors(repository: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # the client also raises the errors of its HTTP library
        if isinstance(error, OSError) and error.errno in FULL_DISK:
            raise
        reason = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
        raise InputError(
            f"Could not get {repository} from the Hugging Face hub ({reason}). Check the name and the connection, "
            "or give the path of a copy on this machine."
        ) from error
