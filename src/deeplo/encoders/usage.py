"""How an encoder is meant to read a text, according to the files that sentence-transformers saves beside it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deeplo.core.errors import InputError
from deeplo.core.system.files import read_json

USAGE_FILES = (
    "modules.json",
    "*_Pooling/config.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "README.md",
)
# Older files have a flag for each pooling, and newer ones name it under `pooling_mode`.
_POOLING_FLAGS = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max"}
# The E5 family states its prefix only in its model cards, with this sentence.
_PREFIX_IN_CARD = re.compile(r'Each input text should start with "([^"\n]+)"')


@dataclass(frozen=True)
class Usage:
    """The defaults suit an encoder that has no such files, such as BERT.

    `pooling` turns the states of a text's pieces into one vector, and includes the prefix's if `pools_prefix`.
    `length` is the most pieces that the encoder should read at once.
    """

    pooling: str = "mean"
    prefix: str = ""
    pools_prefix: bool = True
    length: int | None = None
    lower_case: bool = False


PLAIN = Usage()


def usage_of(folder: Path) -> Usage:
    """Read the pooling, prefix and length from an encoder's folder."""
    try:
        modules = [module for module in _read(folder / "modules.json") if module["type"].endswith(".Pooling")]
        pooling = _read(folder / modules[0]["path"] / "config.json") if modules else {}
        reading = _read(folder / "sentence_bert_config.json")
        return Usage(
            _pooling_mode(pooling),
            _prefix(folder),
            bool(pooling.get("include_prompt", True)),
            int(length) if (length := reading.get("max_seq_length")) else None,
            bool(reading.get("do_lower_case")),
        )
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        message = f"The sentence-transformers settings of this encoder are damaged ({error}). Copy them again."
        raise InputError(message, folder) from None


def _pooling_mode(settings: dict[str, Any]) -> str:
    """Return its name. Several modes, whose vectors would be concatenated, are joined by `+`."""
    flags = [key.removeprefix("pooling_mode_") for key, on in settings.items() if "pooling_mode_" in key and on]
    modes = settings.get("pooling_mode") or [_POOLING_FLAGS.get(flag, flag) for flag in flags] or "mean"
    return modes if isinstance(modes, str) else "+".join(modes)


def _prefix(folder: Path) -> str:
    """Return the prompt for classification, or else the default prompt, or else what the model card asks for."""
    settings = _read(folder / "config_sentence_transformers.json")
    prompts = settings.get("prompts") or {}
    for name in ("classification", "Classification", settings.get("default_prompt_name")):
        if prompts.get(name):
            return str(prompts[name])
    card = folder / "README.md"
    found = card.is_file() and _PREFIX_IN_CARD.search(card.read_text(encoding="utf-8", errors="replace"))
    return found[1] if found else ""


def _read(path: Path) -> Any:
    return read_json(path) if path.is_file() else {}
