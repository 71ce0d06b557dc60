"""What is dealt, measured and exported, through the page's requests but without a browser."""

import random
import sqlite3
from collections import Counter
from pathlib import Path

import krippendorff
import numpy as np
import openpyxl
import pytest
from scipy.stats import binomtest

from deeplo.core.errors import InputError
from deeplo.formats.batches.batch import key_of
from deeplo.labelling.live.dealer import Dealer
from deeplo.labelling.live.tallies import krippendorff_alpha
from deeplo.store.project import Event, Project
from labelling_page import CLASSES, read_table, write_sentences, write_table, write_texts
from manual_files import check_every_row


def labels_in(path):
    return {row["text"]: row["label"] for row in read_table(path) if row["label"]}


@pytest.mark.parametrize("seed", range(5))
def test_alpha_is_that_of_the_reference_library(seed):
    rng = random.Random(seed)
    table = np.array([[rng.choice([0, 1, 1, 2, unit % 3, np.nan]) for unit in range(30)] for _ in range(3)])
    units = [column[~np.isnan(column)].tolist() for column in table.T]
    assert krippendorff_alpha(units) == pytest.approx(krippendorff.alpha(table, level_of_measurement="nominal"))
    assert krippendorff_alpha([["a", "a"], ["b"]]) is None


def test_the_score_and_the_shares_come_from_the_random_examples_alone(label):
    truth, running = write_texts(60, 200), label(*CLASSES, "random_share=0.5")
    running.settle()
    cards, card = [], running.ask("next")["card"]
    for _ in range(50):
        assert (card["guess"] is None) == card["at_random"]
        cards.append(card)
        name = truth[card["texts"][0]] if card["at_random"] else "trade"
        card = running.ask("answer", key=card["key"], rows=[[name]])["card"]
    drawn = Counter(truth[card["texts"][0]] for card in cards if card["at_random"])
    assert drawn.total() == 25
    assert running.bench.ledger.drawn_at_random("classification") == {c["key"] for c in cards if c["at_random"]}

    running.ask("progress")
    running.settle()
    progress = running.ask("progress")
    for share in progress["shares"]:
        interval = binomtest(drawn[share["label"]], 25).proportion_ci(method="wilson")
        assert [share[key] for key in ("value", "low", "high")] == pytest.approx(
            [drawn[share["label"]] / 25, *interval]
        )
    score = progress["score"]
    assert score["size"] == 25
    suspected = {card["key"] for card in running.listed(show="suspects")["cards"]}
    assert suspected
    assert suspected.isdisjoint(running.bench.dealer.sample)
    assert score["low"] < score["value"] < score["high"]
    assert [size for size, _ in (*score["curve"], *score["forecast"])] == [22, 44, 88, 110, 210]


def test_a_perfect_score_on_a_small_sample_is_not_certain(label):
    truth = {f"{name} {name} {n * 7919}": name for n in range(20) for name in ("apple", "stone")}
    write_table(
        "texts.csv", [("text", "label"), *((text, own * (n < 20)) for n, (text, own) in enumerate(truth.items()))]
    )
    running = label(*CLASSES, "random_share=1")
    running.label(truth, 20)
    running.ask("progress")
    running.settle()
    score = running.ask("progress")["score"]
    assert (score["value"], score["low"]) == pytest.approx((1, binomtest(20, 20).proportion_ci(method="wilson").low))


def test_the_sample_stands_for_the_rows_even_if_texts_repeat(label):
    """Ten texts fill half of the rows. Counting each drawn text once would give them about a fifth."""
    write_table(
        "texts.csv", [("text",), *((f"common {n % 10}",) for n in range(200)), *((f"rare {n}",) for n in range(200))]
    )
    journal, shares = label("task=classification", "dataset.unlabelled=texts.csv").bench.journal, []
    for seed in range(100):
        dealer = Dealer(journal, 0.2, 0, seed)
        journal.sample = lambda dealer=dealer: list(dealer.sample)[:40]
        weights = dealer.weights()
        shares.append(sum(weights[key] for key in weights if journal.sources.copies[key] > 1) / sum(weights.values()))
    assert np.mean(shares) == pytest.approx(0.5, abs=0.02)


def test_a_wrong_label_is_suspected_and_corrected_in_its_row(label):
    truth = write_texts(90, 0)
    rows = read_table("texts.csv")
    rows[7]["label"] = next(topic for topic in truth.values() if topic != rows[7]["label"])
    write_table("texts.csv", [rows[0].keys(), *(row.values() for row in rows)])
    running = label(*CLASSES)
    running.listed(show="suspects")
    running.settle()
    card = next(card for card in running.listed(show="suspects")["cards"][:10] if card["texts"] == [rows[7]["text"]])
    running.ask("decide", key=card["key"], rows=card["guess"])
    assert card["key"] not in [each["key"] for each in running.listed(show="suspects")["cards"]]
    assert list(labels_in(running.ask("export")["path"]).items()) == list(truth.items())


def test_tabs_get_different_examples_and_a_share_goes_to_two(label):
    truth, running = write_texts(0, 100), label(*CLASSES, "overlap=0.3")
    assert len({running.ask("next", tab=tab)["card"]["key"] for tab in "121"}) == 2
    for name in set(truth.values()):
        running.ask("add", name=name)
    first, second = (running.label(truth, 200, name) for name in "AB")
    assert len(first) == 100
    assert 20 <= len(second) <= 40
    assert all(card["guess"] is None and "rows" not in card for card in second)
    assert running.ask("progress")["agreement"] == {"alpha": 1, "examples": len(second), "same": len(second)}


def test_an_example_is_not_kept_from_its_annotator_by_a_closed_tab(label):
    write_texts(4, 1)
    running = label(*CLASSES)
    key = running.ask("next", tab="closed")["card"]["key"]
    assert running.ask("next", "B", tab="other")["card"] is None
    assert running.ask("next", tab="new")["card"]["key"] == key


def test_a_start_without_labels_meets_every_kind_of_text(label):
    """Twelve random draws would find all three rare kinds only rarely."""
    kinds = ["wheat harvest barn"] * 188 + ["ship sail mast", "coin debt loan", "monk psalm nave"] * 4
    truth = {f"{kind} {n}": "any" for n, kind in enumerate(kinds)}
    write_table("texts.csv", [("text",), *zip(truth)])
    running = label("task=classification", "dataset.unlabelled=texts.csv", "random_share=0", "overlap=0")
    running.ask("add", name="any")
    running.settle()
    cards = running.label(truth, 2)
    running.settle()
    cards += running.label(truth, 10)
    assert {card["texts"][0].rpartition(" ")[0] for card in cards} == set(kinds)
    assert not any(card["at_random"] or card["guess"] for card in cards)


def test_only_its_writer_is_dealt_a_note(label):
    write_texts(4, 1)
    running = label(*CLASSES)
    running.ask("note", key=(key := running.ask("next")["card"]["key"]), text="trade?")
    assert running.ask("next")["card"]["notes"] == [{"by": "A", "text": "trade?"}]
    running.ask("skip", key=key)
    assert running.ask("next", "B")["card"]["notes"] == []


@pytest.mark.parametrize(
    ("task", "refused", "taken"),
    [("classification", ["Joy", "joy/anger"], "joy/fear"), ("multilabel", ["joy.", "None"], "joy/anger")],
)
def test_a_name_that_the_export_would_not_keep_apart_is_refused(label, task, refused, taken):
    write_table("texts.csv", [("text", "label"), ("one", "joy"), ("two", "anger"), ("three", "")])
    running = label(f"task={task}", CLASSES[1])
    assert [running.ask("add", name=name)["error"]["key"] for name in refused] == ["label"] * 2
    assert running.ask("rename", old="anger", name=refused[0])["error"]["key"] == "label"
    running.ask("rename", old="joy", name="JOY")
    running.ask("add", name=taken)
    running.label({"three": taken}, 1)
    assert labels_in(running.ask("export")["path"]) == {"one": "JOY", "two": "anger", "three": taken}


def test_a_table_with_a_column_for_each_label_gets_columns_for_new_ones(label):
    rows = [("id", "text", "war", "trade"), (1, "one", 1, 0), (2, "two", 0, 1), (3, "three", "", ""), (4, "four")]
    write_table("texts.csv", rows)
    running = label("task=multilabel", CLASSES[1])
    running.ask("add", name="faith")
    running.ask("rename", old="war", name="conflict")
    running.ask("answer", key=key_of("three"), rows=[["faith"], ["trade"]])
    assert [",".join(row.values()) for row in read_table(running.ask("export")["path"])[:3]] == [
        "1,one,0,0,1,0",
        "2,two,0,1,0,0",
        "3,three,0,1,0,1",
    ]
    again = label("task=multilabel", "dataset.train=texts-labelled.csv").ask("next")
    assert (again["status"]["labels"], again["card"]["texts"]) == (["conflict", "faith", "trade"], ["four"])


def test_a_skipped_random_example_that_is_labelled_later_joins_the_sample(label):
    write_texts(5, 4)
    running = label(*CLASSES, "random_share=1")
    running.ask("add", name="other")
    running.ask("skip", key=(key := running.ask("next")["card"]["key"]))
    running.ask("decide", key=key, rows=[["other"]])
    assert running.bench.journal.sample() == [key]


def test_an_unsettled_disagreement_is_not_exported(label):
    truth, running = write_texts(5, 10), label(*CLASSES, "overlap=1")
    running.ask("add", name="other")
    running.ask("add", name="trade")
    disputed, agreed = (card["texts"][0] for card in running.label(dict.fromkeys(truth, "trade"), 2))
    running.label({disputed: "other", agreed: "trade"}, 2, "B")
    done = running.ask("export")
    assert labels_in(done["path"]).keys() - labels_in("texts.csv").keys() == {agreed}
    assert len(done["warnings"]) == 1


def test_exports_follow_an_undo_and_never_replace_a_file_that_was_edited(label):
    truth, running = write_texts(), label(*CLASSES)
    running.label(truth, 2)
    path = running.ask("export")["path"]
    running.ask("undo", event=running.ask("status")["status"]["undoable"])
    assert (running.ask("export")["path"], len(labels_in(path))) == (path, 31)
    Path(path).write_text(edited := f"{Path(path).read_text()}90,my own row,trade\n")
    assert Path(running.ask("export")["path"]).name == "texts-labelled-2.csv"
    assert Path(path).read_text() == edited


def test_work_goes_on_from_an_export_and_the_file_s_own_edits_win(label):
    truth, running = write_texts(), label(*CLASSES)
    text = running.label(truth, 3)[0]["texts"][0]
    for old, name in (("trade", "x"), ("farming", "trade"), ("x", "farming")):
        running.ask("rename", old=old, name=name)
    rows = read_table(running.ask("export")["path"])
    swapped = {"trade": "farming", "farming": "trade", "sailing": "sailing"}
    assert all(row["label"] in ("", swapped[truth[row["text"]]]) for row in rows)
    next(row for row in rows if row["text"] == text)["label"] = "edited"
    write_table("texts-labelled.csv", [rows[0].keys(), *(row.values() for row in rows)])

    again = label("task=classification", "dataset.train=texts-labelled.csv")
    assert again.ask("status")["status"]["yours"] == 3
    journal = again.bench.journal
    assert {journal.example(key).input: own for key, own in journal.labels.items()} == labels_in("texts-labelled.csv")


def test_renaming_reaches_every_copy_of_a_row(label):
    write_table("texts.csv", [("text", "label"), ("same", "a"), ("other", "b"), ("same", "a")])
    running = label(*CLASSES)
    running.ask("rename", old="a", name="=1+1")
    assert [row["label"].lstrip("'") for row in read_table(running.ask("export")["path"])] == ["=1+1", "b", "=1+1"]


def test_a_workbook_without_labels_comes_back_with_them(label):
    book = openpyxl.Workbook()
    for row in [("year", "text"), (1901, "one"), (1902, "two"), (1903, "three")]:
        book.active.append(row)
    book.save("texts.xlsx")
    running = label("task=classification", "dataset.unlabelled=texts.xlsx")
    running.ask("add", name="=word")
    running.label(dict.fromkeys(("one", "two", "three"), "=word"), 2)
    sheet = openpyxl.load_workbook(running.ask("export")["path"]).active
    assert [row[:2] for row in sheet.values] == list(book.active.values)
    assert [(cell.value, cell.data_type) for cell in sheet["C"] if cell.value] == [
        ("label", "s"),
        *[("=word", "s")] * 2,
    ]


def test_another_file_has_its_own_answers(label):
    truth = write_texts()
    label(*CLASSES).label(truth, 2)
    write_table("other.csv", [("text", "label"), ("one", "a"), ("two", "")])
    assert label("task=classification", "dataset.train=other.csv").ask("status")["status"]["labelled"] == 1
    Path("texts.csv").rename("moved.csv")
    assert label("task=classification", "dataset.train=moved.csv").ask("status")["status"]["labelled"] == 32


def test_batches_and_the_page_share_the_project(label, deeplo):
    truth, running = write_texts(30, 12), label(*CLASSES)
    on_page = {card["texts"][0] for card in running.label(truth, 4)}
    assert deeplo("suggest", *CLASSES, "size=5", "output=batch.csv", "--json").json["left"] == 3
    on_page |= {card["texts"][0] for card in running.label(truth, 9)}
    assert len(on_page) == 7
    running.ask("export")
    check_every_row("batch.csv")
    assert deeplo("accept", "input=batch.csv", "output=texts-labelled.csv", "--json").json["counts"]["examples"] == 42
    assert running.listed(by="batch.csv")["total"] == 5
    assert len(labels_in(running.ask("export")["path"])) == 42


def test_a_partly_tagged_sentence_keeps_its_tags(label):
    write_sentences("pos")
    Path("few.tsv").write_text(f"{Path('few.tsv').read_text()}ko\tDET\nnew\t\n\n")
    assert label("task=pos", "dataset.train=few.tsv").ask("next")["card"]["tags_so_far"] == ["DET", ""]


def test_the_history_only_grows(tmp_path):
    project = Project(tmp_path / "project.sqlite")
    project.append(Event("note", {"text": "'); --"}, request="1"), Event("note", {}, request="1"))
    with sqlite3.connect(project.path) as database:
        for statement in ("DELETE FROM history", "UPDATE history SET body = ''"):
            with pytest.raises(sqlite3.IntegrityError):
                database.execute(statement)
    assert [event.body for event in project.events(["note"])] == [{"text": "'); --"}]
    assert list(tmp_path.iterdir()) == [project.path]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: sqlite3.connect(path).execute("PRAGMA user_version = 2"), "later deeplo"),
        (lambda path: sqlite3.connect(path).execute("PRAGMA application_id = 0"), "another program"),
        (lambda path: path.write_text("no database" * 20), "damaged"),
        (Path.unlink, "moved or deleted"),
    ],
)
def test_a_project_that_cannot_be_used_is_named(tmp_path, spoil, message):
    project = Project(tmp_path / "project.sqlite")
    project.append(Event("note", {}))
    spoil(project.path)
    with pytest.raises(InputError, match=message) as raised:
        project.append(Event("note", {}))
    assert raised.value.file == str(project.path)


@pytest.mark.parametrize(
    ("task", "rows"),
    [
        ("classification", [["new"]]),
        ("multilabel", [["new"]]),
        ("pos", [["new"], ["new"]]),
        ("ner", [["B-new"], ["O"]]),
        ("normalization", [["new"]]),
        ("treebank", [["", "NOUN", "", "", "2:nsubj"], ["", "VERB", "", "", "0:root"]]),
        ("glossing", [["", "dog.PL"], ["", "bark"]]),
    ],
)
def test_every_task_starts_from_plain_text_and_goes_on_from_its_export(label, task, rows):
    Path("raw.txt").write_text("Dogs bark\nCats purr\n")
    running = label(f"task={task}", "dataset.unlabelled=raw.txt")
    running.ask("add", name="new")
    assert running.ask("answer", key=running.ask("next")["card"]["key"], rows=rows)["status"]["labelled"] == 1
    again = label(f"task={task}", f"dataset.train={running.ask('export')['path']}", "dataset.unlabelled=raw.txt")
    assert len(again.bench.sources.labelled) == again.ask("status")["status"]["yours"] == 1
    assert again.listed()["cards"][0]["rows"] == rows
