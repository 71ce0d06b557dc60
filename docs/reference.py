"""Rewrites the tables of the config reference from the comments in conf/. Usage: reference.py docs/config.md

A key is listed, and so promised, if it has a comment.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

import yaml

from deeplo.config.config_files import DEFAULT, with_defaults

CONF = Path(__file__).parents[1] / "conf"
GENERATED = "<!-- All that follows is generated from conf/ by reference.py. -->"
_SETTING = re.compile(r"(?P<indent> *)(?P<key>\w+):(?P<default>.*?)(?:  # (?P<meaning>.*))?")
_NESTED_CHOICE = re.compile(r"  - /(?P<group>\w+)@(?P<key>\w+): (?P<default>\w+)(?:  # .*)?")
_NESTED_MEANINGS = {"strategy": "any strategy, which this one wraps", "model": "any model", "embeddings": "any source"}


def with_tables(page: str) -> str:
    sections = {
        "Every command": _table(["Key"], [[f"`{key}`", *rest] for key, *rest in settings(CONF / "config.yaml")]),
        "Every dataset": _common("dataset", "files"),
        "Every network": _common("trainer", "default"),
        "Tasks": _by_option("task"),
        "Named datasets": _by_option("dataset", but="files"),
        "Models": _by_option("model"),
        "Strategies": _by_option("strategy"),
        "Word vectors": _by_option("embeddings"),
    }
    tables = "".join(f"\n## {title}\n\n{table}" for title, table in sections.items())
    return f"{page.partition(GENERATED)[0]}{GENERATED}\n{tables}"


def settings(path: Path) -> Iterator[tuple[str, str, str]]:
    """The key, default and meaning of each setting that has a comment, and of each nested choice."""
    block, text = "", path.read_text("utf-8")
    values = with_defaults(yaml.safe_load(text))
    for line in text.splitlines():
        if choice := _NESTED_CHOICE.fullmatch(line):
            yield choice["key"], f"`{choice['default']}`", _NESTED_MEANINGS[choice["group"]]
        elif setting := _SETTING.fullmatch(line):
            key, default = setting["key"], setting["default"].strip()
            if not setting["indent"]:
                block = "" if default or key == "task" else f"{key}."
            if default == DEFAULT:
                value = values[block[:-1] or "task"][key] if setting["indent"] else values[key]
                default = yaml.safe_dump([value], default_flow_style=True)[1:-2]
            if setting["meaning"] and default:
                yield block + key, "Needed" if default == "???" else f"`{default}`", _linked(setting["meaning"])


def _common(group: str, option: str) -> str:
    rows = [[f"`{key}`", *rest] for key, *rest in settings(CONF / group / f"{option}.yaml")]
    return _table([f"`{group}.`"], rows)


def _by_option(group: str, but: str | None = None) -> str:
    rows = [
        ["" if n else f"`{path.stem}`", f"`{key}`", *rest]
        for path in sorted((CONF / group).glob("*.yaml"))
        if path.stem != but
        for n, (key, *rest) in enumerate(settings(path))
    ]
    return _table([f"`{group}=`", f"`{group}.`"], rows)


def _table(first_columns: list[str], rows: list[list[str]]) -> str:
    header = [*first_columns, "Default", "Meaning"]
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def _linked(comment: str) -> str:
    return re.sub(r"docs/(\S+\.md)", r"[\1](\1)", comment)


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(with_tables(path.read_text("utf-8")), "utf-8")
