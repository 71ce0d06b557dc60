import json
import random
from pathlib import Path

import numpy as np
import pytest

from deeplo import InputError
from deeplo.core.read_options import ReadOptions
from deeplo.formats.tables.groups import row_groups
from deeplo.labelling.randomness import with_copies
from deeplo.labelling.shares import cross_predictions
from deeplo.models.baselines.majority import MajorityModel
from deeplo.tasks import task_named
from deeplo.tasks.classification.reading import open_texts
from manual_files import read_table, write_table

TASK = task_named("classification")
WORDS = {"food": ["bread", "soup", "cheese"], "sport": ["tennis", "goal", "race"]}
ESTIMATE = ("estimate", "task=classification", "dataset.train=corpus.csv", "plot=shares.svg", "--json")


def corpus(size=400):
    """Rows of source, text and label. The radio has three quarters sport, and the paper one quarter."""
    rng, rows = random.Random(0), []
    for number in range(size):
        source = ("radio", "paper")[number % 2]
        label = "sport" if (number % 8 < 6) == (source == "radio") else "food"
        filler = ("".join(rng.sample("bcdfgklmnp", 5)) for _ in range(3))
        rows.append([source, " ".join([rng.choice(WORDS[label]), *filler]), label])
    return rows


def save(rows, labelled):
    shown = ([*row[:2], row[2] if number in labelled else ""] for number, row in enumerate(rows))
    write_table(Path("corpus.csv"), [["source", "text", "label"], *shown])


def answer(batch, rows):
    truth, (header, *asked) = {text: label for _, text, label in rows}, read_table(Path(batch))
    write_table(Path(batch), [header, *([row[0], truth[row[0]], "x", *row[3:]] for row in asked)])


def test_shares_by_group_hold_the_truth_and_are_written_out(deeplo):
    save(corpus(), random.Random(1).sample(range(400), 80))
    found = deeplo(*ESTIMATE, "by=source", "output=shares.csv").json
    sport = {share["group"]: share for share in found["shares"] if share["label"] == "sport"}
    for group, truth in {None: 0.5, "radio": 0.75, "paper": 0.25}.items():
        assert truth - 0.1 < sport[group]["low"] <= truth <= sport[group]["high"] < truth + 0.1
    assert sum(share["value"] for share in found["shares"] if share["group"] is None) == pytest.approx(1)
    (difference,) = (each for each in found["differences"] if each["label"] == "sport")
    assert (difference["group"], difference["low"] < -0.5 < difference["high"] < 0) == ("paper", True)
    assert ("radio (n=" in Path("shares.svg").read_text(), len(read_table(Path("shares.csv")))) == (True, 1 + 6 + 2)


def test_picked_labels_stop_it_until_a_random_batch_is_labelled(deeplo):
    rows = corpus()
    save(rows, [number for number, row in enumerate(rows) if "tennis" in row[1] or number % 50 == 1])
    assert deeplo(*ESTIMATE, "model=majority").json["error"]["key"] == "sample"
    batch = ("suggest", "task=classification", "model=majority", "size=40", "output=batch.csv", "--json")
    assert deeplo(*batch, "dataset.train=corpus.csv", "query=random").json["at_random"] == 40
    answer("batch.csv", rows)
    deeplo("accept", "input=batch.csv", "output=more.csv")
    assert deeplo(*batch, "dataset.train=more.csv", "query=entropy").json["at_random"] == 8
    answer("batch.csv", rows)
    deeplo("accept", "input=batch.csv", "output=more.csv")
    found = deeplo(*ESTIMATE, "model=majority", "dataset.train=more.csv").json
    assert found["groups"] == [{"group": None, "rows": 400, "sampled": 48}]
    assert all(share["low"] < 0.5 < share["high"] for share in found["shares"])
    run = deeplo("task=classification", "model=majority", "dataset.train=more.csv", "dataset.folds=2", "--json").runs[0]
    assert run["counts"]["train"]["examples"] - run["counts"]["dev"]["examples"] == 32


def test_the_first_rows_of_a_file_are_a_sample_only_if_the_user_says_so(deeplo):
    save(corpus(), range(80))
    assert deeplo(*ESTIMATE, "model=majority").json["error"]["key"] == "sample"
    assert deeplo(*ESTIMATE, "model=majority", "sample=random").json["groups"][0]["sampled"] == 80


def test_labels_in_a_file_of_their_own_do_not_stand_together(deeplo):
    rows = corpus()
    save(random.Random(1).sample(rows, 80), range(80))
    write_table(Path("all.csv"), [["source", "text"], *(row[:2] for row in rows)])
    found = deeplo(*ESTIMATE, "model=majority", "dataset.unlabelled=all.csv").json
    assert (found["groups"][0], found["warnings"]) == ({"group": None, "rows": 400, "sampled": 80}, [])


@pytest.mark.parametrize(
    ("cell", "is_refused"),
    [
        (lambda n: ("radio", "paper")[n % 5 > 1], True),
        (lambda n: n + 1000 * (n % 5), True),
        (lambda n: f"2024-0{1 + n % 5}-{1 + n % 28:02}", True),
        (lambda n: "" if n % 5 else "checked twice", False),
        (lambda n: n, False),
    ],
    ids=["source", "number", "date", "notes", "row number"],
)
def test_labels_from_one_kind_of_row_stop_it_without_by(deeplo, cell, is_refused):
    rows = ([cell(n), text, "" if n % 5 else label] for n, (_, text, label) in enumerate(corpus()))
    write_table(Path("corpus.csv"), [["other", "text", "label"], *rows])
    assert deeplo(*ESTIMATE, "model=majority").json.get("error", {}).get("key") == ("sample" if is_refused else None)


def test_labels_added_after_a_random_batch_do_not_move_the_shares(deeplo):
    rows, keys = corpus(), ("task=classification", "model=majority", "dataset.train=corpus.csv")
    save(rows, range(0, 400, 51))
    deeplo("suggest", *keys, "query=random", "size=100", "output=batch.csv")
    drawn = {row[0] for row in read_table(Path("batch.csv"))}
    labelled = {n for n, row in enumerate(rows) if row[1] in drawn or n % 51 == 0}
    found = []
    for picked in ([], [n for n, row in enumerate(rows) if "tennis" in row[1]]):
        save(rows, labelled.union(picked))
        found.append(deeplo(*ESTIMATE, "model=majority").json)
    assert [each["groups"][0]["sampled"] for each in found] == [100, 100]
    assert found[1]["shares"][0]["value"] == pytest.approx(found[0]["shares"][0]["value"], abs=0.02)


def test_a_batch_drawn_before_rows_were_added_is_no_sample_of_them(deeplo):
    rows, drawn = corpus(), set()
    keys = ("task=classification", "dataset.train=corpus.csv", "query=random", "size=40", "model=majority")
    for size in (200, 400):
        save(rows[:size], drawn)
        if drawn:
            assert deeplo(*ESTIMATE, "model=majority").json["error"]["key"] == "sample"
        deeplo("suggest", *keys, f"output={size}.csv")
        asked = {row[0] for row in read_table(Path(f"{size}.csv"))}
        drawn |= {n for n, row in enumerate(rows) if row[1] in asked}
    save(rows, drawn)
    assert deeplo(*ESTIMATE, "model=majority").json["groups"][0]["sampled"] == 40


def test_the_first_batch_covers_every_kind_of_text_and_lands_in_the_sheet(deeplo):
    kinds = ["bread and warm soup", "tennis match today", "late airport shuttle", "rent is too high", "good music"] * 8
    rows = [["radio", f"{kind} {number}", kind.split()[0]] for number, kind in enumerate(kinds)]
    save(rows, ())
    deeplo(
        "suggest", "task=classification", "dataset.train=corpus.csv", "size=5", "random_share=0", "output=batch.xlsx"
    )
    answer("batch.xlsx", rows)
    assert deeplo("accept", "input=batch.xlsx", "output=more.csv").status == 0
    written = read_table(Path("more.csv"))[1:]
    assert [row[:2] for row in written] == [row[:2] for row in rows]
    assert sorted(row[2] for row in written if row[2]) == ["bread", "good", "late", "rent", "tennis"]


def test_near_duplicates_of_labelled_texts_can_be_drawn(deeplo):
    rows = corpus(30)
    save([*rows, *([source, f"{text.upper()}!", label] for source, text, label in rows)], range(30))
    keys = ("task=classification", "model=majority", "dataset.train=corpus.csv", "query=random", "output=batch.csv")
    assert deeplo("suggest", *keys, "--json").json["at_random"] == 30


def test_predictions_are_not_counted_as_labels(deeplo):
    write_table(Path("corpus.csv"), [["source", "text", "prediction"], *corpus(40)])
    assert deeplo(*ESTIMATE).json["error"]["key"] == "dataset.label_column"


def test_each_label_of_a_set_has_its_own_share(deeplo):
    rows = [[source, text, f"{label}; any" if source == "radio" else "none"] for source, text, label in corpus(40)]
    save(rows, range(40))
    found = deeplo(*ESTIMATE, "task=multilabel").json["shares"]
    assert [(s["label"], s["low"], s["high"]) for s in found] == [
        ("any", 0.5, 0.5),
        ("food", 0.125, 0.125),
        ("sport", 0.375, 0.375),
    ]


def test_no_row_is_predicted_by_a_model_that_learnt_it():
    rows = [TASK.example(str(n), f"text {n}", f"own {n}" if n % 3 else None) for n in range(45)]

    def fit(examples):
        return MajorityModel({example.label: 1 for example in examples}, {})

    predictions = cross_predictions(rows, [n % 3 == 1 for n in range(45)], fit, seed=0)
    assert all(f"own {n}" not in each.classes and len(each.classes) == 27 for n, each in enumerate(predictions))


def test_a_text_that_fills_a_third_of_the_file_fills_a_third_of_the_sample():
    texts = ["no answer"] * 300 + [f"text {n}" for n in range(600)]
    drawn = {0, *range(300, 360)}
    rows, sampled = with_copies(
        [TASK.example("", t, t if n in drawn else None) for n, t in enumerate(texts)], drawn, drawn
    )
    assert np.mean([rows[number].label == "no answer" for number in np.flatnonzero(sampled)]) == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("cells", "by", "expected"),
    [
        (["2024-03-31", "2024-04-01 10:00", ""], "month", ["2024-03", "2024-04", "(blank)"]),
        (["31/03/2024", "01/04/2024"], "when:month", ["2024-03", "2024-04"]),
        (["3/31/2024", "4/1/2024"], "when:month", ["2024-03", "2024-04"]),
        (["01.03.2024", "2 April 2024"], "when:month", ["2024-03", "2024-04"]),
        (["1/3/1999", "2024"], "when:year", ["1999", "2024"]),
        (["Radio", "radio "], "when", ["Radio", "Radio"]),
        (["1/3/2024", "2/4/2024"], "when:month", None),
        (["2024-03-31", "spring"], "when:month", None),
        (["9/14/24", "9/15/24"], "when:month", None),
        (["a", "b"], "where", None),
    ],
)
def test_groups_come_from_a_column_or_its_dates(write, cells, by, expected):
    layout = open_texts(write("a.csv", "text,when\n" + "".join(f"some text,{c}\n" for c in cells)), ReadOptions())
    if expected is None:
        with pytest.raises(InputError) as raised:
            row_groups(layout, by)
        assert raised.value.key == "by"
    else:
        assert list(row_groups(layout, by)[0].values()) == expected


def test_review_finds_slips_and_accept_corrects_them_in_their_rows(deeplo):
    rows = corpus(60)
    rows.append(rows[7])
    slipped = [
        [*row[:2], {"food": "sport", "sport": "food"}[row[2]] if n in (7, 20) else row[2]] for n, row in enumerate(rows)
    ]
    save(slipped, range(61))
    review = ("review", "task=classification", "dataset.train=corpus.csv", "size=2")
    listed = deeplo(*review, "output=check.xlsx", "--json").json["suspects"]
    assert {(each["line"], each["prediction"]) for each in listed} == {(9, rows[7][2]), (22, rows[20][2])}
    answer("check.xlsx", rows)
    assert deeplo("accept", "input=check.xlsx", "output=more.csv", "--json").json["corrected"] == 2
    assert read_table(Path("more.csv"))[1:] == rows


def test_review_points_at_a_wrong_tag(deeplo, write):
    sentences = [
        f"the\tDET\n{noun}\tNOUN\n{verb}\tVERB\n\n" for noun in ("cat", "dog", "owl") for verb in ("ran", "sat", "hid")
    ]
    sentences[4] = sentences[4].replace("DET", "VERB")
    write("few.tsv", "".join(sentences))
    deeplo("review", "task=pos", "dataset.train=few.tsv", "size=1", "output=check.jsonl")
    suspect = json.loads(Path("check.jsonl").read_text())
    assert (suspect["line"], suspect["label"][0], suspect["prediction"][0]) == (17, "VERB", "DET")
