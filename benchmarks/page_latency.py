"""How long an annotator waits with 100,000 unlabelled texts: for the first example, and for each next one."""

import csv
import json
import os
import random
import subprocess
import sys
import time
import uuid
from pathlib import Path

import numpy as np
import psutil
import requests

from deeplo.datasets.toy_language import ToyLanguage
from support.measuring import DEEPLO, ONE_THREAD, Figures, measure

LABELLED, UNLABELLED, ANSWERS = 500, 100_000, 300
PAUSE = 0.05  # seconds between answers, far less than a refit takes


def write_texts(path: Path) -> dict[str, str]:
    """Write a half-labelled table of texts of about 25 words, and return each one's topic."""
    toy, topics = ToyLanguage(rng := random.Random(1)), {}
    utterances = [toy.utterance() for _ in range(5_000)]
    while len(topics) < LABELLED + UNLABELLED:
        sentences = rng.choices(utterances, k=3)
        topics[" ".join(token.word for each in sentences for token in each.tokens)] = sentences[0].topic
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = ((text, topic * (number < LABELLED)) for number, (text, topic) in enumerate(topics.items()))
        csv.writer(file).writerows([("text", "label"), *rows])
    return topics


def cpu_seconds(pid: int) -> float:
    return sum(psutil.Process(pid).cpu_times()[:2])


def waiting(figures: Figures, folder: Path) -> None:
    topics, session = write_texts(folder / "texts.csv"), requests.Session()
    session.trust_env = False
    command = [*DEEPLO, "label", "task=classification", "dataset.train=texts.csv", "port=0", "open=false", "--json"]
    started = time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=folder, env=os.environ | ONE_THREAD, **pipes) as server:
        url = json.loads(server.stdout.readline())["url"]

        def ask(action: str, **fields: object) -> dict:
            body = {"annotator": "benchmark", "tab": "1", "request": str(uuid.uuid4())} | fields
            return session.post(f"{url}api/{action}", json=body).json()

        try:
            reply = ask("next")
            figures.add("First example, seconds from the start", time.perf_counter() - started, most=10)
            figures.add("  of which the command's CPU seconds", cpu_seconds(server.pid))
            while not ask("status")["status"]["model"]["size"]:
                time.sleep(PAUSE)
            figures.add("First guesses, seconds from the start", time.perf_counter() - started)
            waits, refitting, cpu_before = [], 0, cpu_seconds(server.pid)
            for _ in range(ANSWERS):
                card, asked = reply["card"], time.perf_counter()
                reply = ask("answer", key=card["key"], rows=[[topics[card["texts"][0]]]])
                waits.append(1000 * (time.perf_counter() - asked))
                refitting += reply["status"]["model"]["busy"]
                time.sleep(PAUSE)
            cpu = cpu_seconds(server.pid) - cpu_before
        finally:
            server.terminate()
    figures.add("Saving an answer and getting the next example, median ms", float(np.median(waits)))
    figures.add("  95th percentile", float(np.percentile(waits, 95)), most=200)
    figures.add("  the server's CPU ms for each, on average", 1000 * cpu / ANSWERS)
    figures.add("  share of the answers given during a refit", refitting / ANSWERS, least=0.95)
    figures.add("The machine's load, over the last minute", psutil.getloadavg()[0])


if __name__ == "__main__":
    sys.exit(measure(waiting))
