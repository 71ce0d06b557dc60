"""`deeplo predict` on all cores, against release 0.1, spaCy's small tagger and UDPipe 1. About four minutes.

Each learns from 478 tokens of English, and turns a million tokens of news into CoNLL-U: AG News's test file, four
times over. Times are wall seconds of whole commands. It needs a clone with its history, and `PEERS_PYTHON`.
"""

import json
import subprocess
import sys
from pathlib import Path

from deeplo.core.read_options import ReadOptions
from deeplo.core.sampling import take_budget
from deeplo.corpora.classification.short_texts import AgNews
from deeplo.datasets import ud_sample
from deeplo.tasks import task_named
from support.measuring import DEEPLO, Figures, measure, peers_python, timed

RELEASE, HERE = "e2b3f9a", Path(__file__).absolute().parent
POS, PEERS = task_named("pos"), {"spaCy": "spacy", "UDPipe 1": "udpipe"}


def files(folder: Path, times: int) -> tuple[Path, Path]:
    english = POS.read(ud_sample.sample_file("English-EWT"), ReadOptions(), "train").examples
    POS.write(take_budget(english, POS, 478, None)[0], train := folder / "train.conllu")
    news = [" ".join(each.input.split()) for each in AgNews().built_in(task_named("classification"))["train"].examples]
    (text := folder / "news.txt").write_text("\n".join(news * times) + "\n", "utf-8")
    return train, text


def release(folder: Path) -> tuple[str, ...]:
    """Install the release beside today's dependencies, and return its command."""
    archive = subprocess.check_output(["git", "archive", "--prefix=release/", RELEASE], cwd=HERE.parent)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    pip = "-m", "pip", "install", "--no-deps", "--no-build-isolation"
    timed(sys.executable, *pip, f"--target={folder / 'site'}", folder / "release")
    return "env", f"PYTHONPATH={folder / 'site'}", *DEEPLO


def trained(deeplo: tuple[str, ...], train: Path, *keys: str) -> str:
    ran = timed(*deeplo, "task=pos", f"dataset.train={train}", f"out={train.parent / 'out'}", *keys, "--json")
    return json.loads(ran.output)["runs"][0]["path"]


def seconds(deeplo: tuple[str, ...], run: str, text: Path, *keys: str) -> float:
    (output := text.with_suffix(".conllu")).unlink(missing_ok=True)
    return timed(*deeplo, "predict", f"run={run}", f"input={text}", f"output={output}", *keys, one_thread=False).wall


def crf(figures: Figures, scratch: Path) -> None:
    train, text = files(scratch, 4)
    commands = {"deeplo": DEEPLO, "Release 0.1": release(scratch)}
    runs = {name: trained(command, train) for name, command in commands.items()}
    turns = [{name: seconds(commands[name], run, text) for name, run in runs.items()} for _ in range(3)]
    times = {name: min(turn[name] for turn in turns) for name in runs}
    tokens = sum(line[:1].isdigit() for line in text.with_suffix(".conllu").read_text("utf-8").split("\n"))
    for name, peer in PEERS.items():
        script = peers_python(), HERE / "baselines" / "tagging_speed.py", peer
        timed(*script, "train", train, scratch / peer)
        times[name] = timed(*script, "tag", scratch / peer, text, scratch / "peer.conllu").wall
    figures.add(f"Tagging {tokens:,} tokens with crf, s", own := times.pop("deeplo"))
    figures.add("The same with workers=1, s", seconds(DEEPLO, runs["deeplo"], text, "workers=1"))
    for name, spent in times.items():
        figures.add(f"{name} takes {spent:.1f} s; ratio", spent / own, least=1 if name in PEERS else 2.5)


def cores(figures: Figures, scratch: Path) -> None:
    train, text = files(scratch, 1)
    for model in ("hmm", "char_bilstm"):
        run = trained(DEEPLO, train, f"model={model}", "trainer.max_epochs=2")
        alone, shared = seconds(DEEPLO, run, text, "workers=1"), seconds(DEEPLO, run, text)
        figures.add(
            f"{model}, a quarter of that text: {alone:.1f} s with workers=1, {shared:.1f} s; ratio", alone / shared
        )


if __name__ == "__main__":
    sys.exit(measure(crf, cores))
