import json
from pathlib import Path

import numpy as np
import pytest

import deeplo as library
from deeplo import InputError
from deeplo.core.examples import Example
from deeplo.core.read_options import ReadOptions
from deeplo.core.records import Records
from deeplo.corpora.language_modelling.messages import Everyday
from deeplo.resources.icons import Icon
from deeplo.tasks.language_modelling.forecast import END, MOST_CANDIDATES, Forecaster
from deeplo.tasks.language_modelling.icons import IconModelling

ICONS = (Icon("1", "cat", ("kitten",)), Icon("2", "eat"), Icon("3", "fish"), Icon("4", "fish cake"), Icon("5", "cake"))
CAT, EAT, FISH, FISH_CAKE, CAKE = (icon.item for icon in ICONS)
TAB_PARTED = "hen\twill\ncat\twill\n"
MIXED, PURE = IconModelling(icons=ICONS), IconModelling(icons=ICONS, sequences="pure")


def test_the_metrics_equal_a_hand_worked_example():
    # Columns: unknown, end, the, cat, eat, fish. Only the last three compete, and the model has no cake.
    table = [
        [0.1, 0.1, 0.5, 0.1, 0.1, 0.1],  # the: a plain word, not counted
        [0.3, 0.2, 0.2, 0.2, 0.05, 0.05],  # cat: first
        [0.9, 0.02, 0.02, 0.02, 0.02, 0.02],  # might: unknown, not counted
        [0.1, 0.1, 0.1, 0.3, 0.1, 0.3],  # eat: third
        [0.1, 0.1, 0.1, 0.1, 0.4, 0.2],  # fish: second
        [0.9, 0.02, 0.02, 0.02, 0.02, 0.02],  # cake: a miss, though the unknown item is likeliest
        [0.3, 0.3, 0.2, 0.05, 0.1, 0.05],
    ]
    made = Forecaster([END, "the", CAT, EAT, FISH])(np.array([2, 3, 0, 4, 5, 0, 1]), np.log(table))
    gold = Example("", "", ("the", CAT, "might", EAT, FISH, CAKE))
    scores = MIXED.score(Records(MIXED.records([gold], [made], [MIXED.example("", "cat eat fish", "")])))
    assert scores == pytest.approx(
        {
            "mean_reciprocal_rank": (1 + 1 / 3 + 1 / 2 + 0) / 4,
            "accuracy_at_1": 1 / 4,
            "accuracy_at_3": 3 / 4,
            "accuracy_at_10": 3 / 4,
            "unseen_rate": 1 / 4,
            "unseen_accuracy_at_10": 0,
        }
    )
    assert made.candidates == ((EAT, pytest.approx(0.5)), (CAT, pytest.approx(0.25)), (FISH, pytest.approx(0.25)))


def test_ranks_and_candidates_are_those_of_a_stable_sort():
    rng = np.random.default_rng(0)
    table, following = -rng.integers(1, 40, (9, 301)).astype(float), rng.integers(1, 301, 9)
    made = Forecaster([str(column) for column in range(1, 301)])(following, table)
    orders = [sorted(range(1, 301), key=lambda column: -row[column]) for row in table]
    assert made.ranks.tolist() == [order.index(own) + 1 for order, own in zip(orders[:-1], following, strict=False)]
    assert [int(item) for item in made.likeliest] == orders[-1][:MOST_CANDIDATES]


def test_pure_and_mixed_have_the_same_texts_and_groups(write):
    path = write("a.txt", "The kitten will eat.\nNothing here\nA cat may EAT\nfish cake\n")
    mixed, pure = (task.read(path, ReadOptions(), "train") for task in (MIXED, PURE))
    assert [each.input for each in mixed.examples] == [("the", CAT, "will", EAT), ("a", CAT, "may", EAT), (FISH_CAKE,)]
    assert [each.input for each in pure.examples] == [(CAT, EAT), (CAT, EAT), (FISH_CAKE,)]
    assert [each.group for each in mixed.examples] == [each.group for each in pure.examples]
    assert [notice.message for notice in pure.notices] == ["Left out texts that have no icon: 1."]


@pytest.mark.parametrize(
    ("prefix", "items"),
    [
        ("1 2, Fish cake", (CAT, EAT, FISH_CAKE)),
        ("fish | cake", (FISH, CAKE)),
        (["fish", "cake", 1], (FISH, CAKE, CAT)),
    ],
    ids=["string", "parted", "list"],
)
def test_a_prefix_has_ids_or_names(prefix, items):
    assert MIXED.example("", prefix).input == items


def test_a_number_among_words_is_no_id():
    assert MIXED.example("", "eat 3", "").input == MIXED.example("", "eat 3").input == (EAT, "3")


def test_held_out_icons_are_in_every_test_text_and_no_other(monkeypatch):
    monkeypatch.setattr(Everyday, "texts", lambda self: ["cat eat", "the cat", "cat fish", "eat", "no icon"])
    corpora = Everyday(hold_out_every=2, icons="toy").built_in(PURE)
    assert [each.input for each in corpora["train"].examples] == [(CAT,), (CAT, FISH)]
    assert [each.input for each in corpora["test"].examples] == [(CAT, EAT), (EAT,)]


def test_from_a_set_and_a_text_to_suggestions(deeplo, write):
    write("cat.png", b"picture")
    write("icons.csv", "id,name,synonyms,picture\nc,cat,kitten,cat.png\ne,eat,,\nf,fish,,🐟\nf,fish,,\nh,hen,,\n")
    write("text.txt", "".join(f"the {a} will eat the {b}\n" for a in ("cat", "hen", "fish") for b in ("fish", "hen")))
    ran = deeplo("task=language_modelling", "dataset.train=text.txt", "dataset.icons=icons.csv", "--json")
    (run,) = ran.runs
    assert run["primary"] == "mean_reciprocal_rank"
    assert any("icons.csv:5: The id 'f'" in warning for warning in run["warnings"])
    page = Path(ran.json["report"]).read_text()
    assert "cat, kitten" in page
    assert all(text in page for text in ("without an icon: the, will", "data:image/png;base64,cGljdHVyZQ==", "🐟"))

    Path("icons.csv").unlink()
    write("so_far.txt", "the kitten will\n\nc, unicorn\n")
    ran = deeplo("predict", f"run={run['path']}", "input=so_far.txt", "output=next.jsonl", "k=3")
    rows = [json.loads(line) for line in Path("next.jsonl").read_text().splitlines()]
    assert [len(row["candidates"]) for row in rows] == [3, 3, 3]
    assert rows[0]["candidates"][0] == {"id": "e", "name": "eat", "probability": rows[0]["confidence"]}
    assert {each["id"] for row in rows for each in row["candidates"]} <= {"c", "e", "f", "h"}
    assert "so_far.txt:1: Not in the icon set" in ran.err
    assert "'unicorn'" in ran.err

    ran = deeplo("predict", f"run={run['path']}", f"input={write('a.tsv', TAB_PARTED)}", "k=1")
    assert [line.split("\t")[-1][:3] for line in ran.out.splitlines()] == ["can", "eat", "eat"]

    (made,) = library.load(run["path"]).predict([["h", "unicorn"]])
    assert (made.unknown, sum(each.probability for each in made.candidates)) == (("unicorn",), pytest.approx(1))
    with pytest.raises(InputError, match="cannot take new icons"):
        library.load(run["path"], icons=write("more.csv", "id,name\nd,dog\n"))
    with pytest.raises(InputError, match="new id"):
        library.load(run["path"], icons=write("more.csv", "id,name\nc,dog\n"))
    assert deeplo("predict", f"run={run['path']}", "input=so_far.txt", "k=0").status == 2
