"""Files to label, and the labelling page's server inside the test's own process."""

import csv
import io
import random
import threading
import uuid
from pathlib import Path

from werkzeug.serving import WSGIRequestHandler, make_server

from deeplo.cli.command import parse_command
from deeplo.cli.label import open_workbench
from deeplo.datasets.toy_language import ToyLanguage, glossed, old_spelling
from deeplo.formats.glossing.files import write_records
from deeplo.report.console import Messages
from deeplo.runner.workers.process import Returned
from deeplo.web.server import application

TOKEN = "the-token"
CLASSES = ("task=classification", "dataset.train=texts.csv")


def utterances(count):
    toy = ToyLanguage(random.Random(1))
    return list({tuple(each.tokens): each for each in (toy.utterance() for _ in range(2 * count))}.values())[:count]


def text_of(utterance):
    return " ".join(token.word for token in utterance.tokens)


def write_table(name, rows):
    csv.writer(content := io.StringIO(), lineterminator="\n").writerows(rows)
    Path(name).write_text(content.getvalue(), "utf-8", newline="")


def read_table(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_texts(labelled=30, unlabelled=60):
    """Write a half-labelled table, and return each text's true topic."""
    every = utterances(labelled + unlabelled)
    rows = [(n, text_of(each), each.topic if n < labelled else "") for n, each in enumerate(every)]
    write_table("texts.csv", [("id", "text", "label"), *rows])
    return {text_of(each): each.topic for each in every}


def write_sentences(layer):
    every = utterances(60)
    blocks = ("".join(f"{token.word}\t{getattr(token, layer)}\n" for token in each.tokens) for each in every[:30])
    Path("few.tsv").write_text("\n".join(blocks) + "\n", "utf-8")
    Path("raw.txt").write_text("".join(f"{text_of(each)}\n" for each in every[30:]), "utf-8")


def write_spellings():
    every = utterances(30)
    pairs = ("".join(f"{old_spelling(token.word)}\t{token.word}\n" for token in each.tokens) for each in every[:15])
    Path("few.tsv").write_text("\n".join(pairs), "utf-8")
    Path("raw.txt").write_text("".join(f"{old_spelling(text_of(each))}\n" for each in every[15:]), "utf-8")


def write_trees():
    """Every word depends on the verb."""

    def lines(tokens):
        verb = [token.pos for token in tokens].index("VERB") + 1
        for n, (word, pos, _) in enumerate(tokens, 1):
            yield f"{n}\t{word}\t{word}\t{pos}\t_\t_\t" + ("0\troot" if n == verb else f"{verb}\tdep") + "\t_\t_\n"

    every = sorted(utterances(40), key=lambda each: len(each.tokens))[:16]
    Path("few.conllu").write_text("".join("".join(lines(each.tokens)) + "\n" for each in every[::2]), "utf-8")
    Path("raw.txt").write_text("".join(f"{text_of(each)}\n" for each in every[1::2]), "utf-8")


def write_glosses():
    records = list(map(glossed, utterances(20)))
    raw = [each._replace(glosses=("",) * len(each.words)) for each in records[12:]]
    write_records([*records[:12], *raw], Path("texts.flextext"))


class InProcess:
    """Stands in for a `WorkerProcess`, which takes seconds to start. The call runs in the thread that waits for it.

    It runs only during `Running.settle`, so that a test pays for no fit that it does not look at.
    """

    is_wanted = threading.Event()

    def __init__(self, environment):
        pass

    def start(self, call):
        self.call = call

    def receive(self, seconds):
        return Returned(self.call(None)) if self.is_wanted.wait(0.02) else None

    def kill(self):
        pass


class _Quiet(WSGIRequestHandler):
    def log(self, *message):
        pass


class Running:
    """`deeplo label` with these arguments. `url` starts a real server on loopback; `ask` needs none."""

    def __init__(self, *arguments):
        self.bench, keys = open_workbench(parse_command(["label", *arguments]), Messages())
        self.app, self.server = application(self.bench, TOKEN, keys.host), None

    def url(self, port=0):
        if self.server is None:
            self.server = make_server("127.0.0.1", port, self.app, threaded=True, request_handler=_Quiet)
            threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return f"http://127.0.0.1:{self.server.port}/{TOKEN}/"

    def stop(self):
        if self.server is not None:
            self.server.shutdown()
            self.server.server_close()
        self.bench.close()

    def ask(self, action, annotator="A", **fields):
        body = {"annotator": annotator, "tab": "1", "request": str(uuid.uuid4())} | fields
        return self.app.test_client().post(f"/{TOKEN}/api/{action}", json=body).json

    def listed(self, **filters):
        return self.ask("list", **{"show": "all", "search": "", "label": "", "by": "", "start": 0} | filters)

    def label(self, truth, count, annotator="A"):
        """Answer the next texts as `truth` has them, and return their cards."""
        cards, card = [], self.ask("next", annotator)["card"]
        while card and len(cards) < count:
            cards.append(card)
            card = self.ask("answer", annotator, key=card["key"], rows=[[truth[card["texts"][0]]]])["card"]
        return cards

    def settle(self):
        """Wait until the models have caught up with the answers."""
        self.ask("status")
        InProcess.is_wanted.set()
        while self.bench.ranker.is_busy or self.bench.assessor.is_busy:
            threading.Event().wait(0.01)
        InProcess.is_wanted.clear()
