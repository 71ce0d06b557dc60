import unicodedata
from types import SimpleNamespace

import openpyxl
import pytest

from deeplo import Data, InputError, Offers, Target
from deeplo.core.needs import GAZETTEER
from deeplo.corpora.generated.toy import Toy
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.resources.noisy import load_noisy
from deeplo.datasets.splits import draw
from deeplo.models.baselines.gazetteer import GazetteerLookup
from deeplo.report.details import details
from deeplo.resources.name_lists import read_name_lists
from deeplo.resources.noisy import with_noisy_labels
from deeplo.tasks import task_named
from deeplo.vectors.corpus import inputs_of

NER = task_named("ner")
TRAIN = "Ann\tB-PER\nsaw\tO\nOslo\tB-LOC\n\nBo\tB-PER\nleft\tO\n\nwe\tO\nsaw\tO\nRome\tB-LOC\n"


def said(source):
    return " | ".join(notice.message for notice in source.notices)


def test_lists_as_people_keep_them(write, tmp_path):
    write("lists/PER/first.txt", "Zoë\r\n\r\n  Ann \t12\r\n", "utf-16")
    write("lists/PER/more.json", '{"names": ["Bo"]}')
    write("lists/LOC.csv", 'Towns;;\nid;Name;Population\n1;"Oslo";700\n')
    write("lists/Stop Words.txt", unicodedata.normalize("NFD", "né"))
    write("lists/.DS_Store", b"\x00\x01")
    write("lists/~$ORG.xlsx", b"\x00\x01")
    workbook = openpyxl.Workbook()
    workbook.active.append(["007 Ltd", "note"])
    workbook.save(tmp_path / "lists/ORG.xlsx")
    lists = read_name_lists(tmp_path / "lists", None)
    assert lists.entries == {"LOC": ["Oslo"], "ORG": ["007 Ltd"], "PER": ["Zoë", "Ann", "Bo"]}
    assert lists.stop_words == ["né"]


@pytest.mark.parametrize(
    ("content", "entries", "lines"),
    [
        ('name,staff\nShell,700\nBP,500\nTotal:,"1,200"\n', ["Shell", "BP"], [4]),
        ("id;name\n1;Shell\n2;BP\nTOTAL;2\n\n", ["Shell", "BP"], [4]),
        ("name,staff\nTotal,700\nBP,500\n", ["Total", "BP"], []),
        ("name,country\nBP,UK\nTotal,France\n", ["BP", "Total"], []),
        ("BP\nTotal\n", ["BP", "Total"], []),
    ],
)
def test_a_closing_total_is_no_entry(write, content, entries, lines):
    lists = read_name_lists(write("lists/ORG.csv", content).parent, None)
    assert lists.entries == {"ORG": entries}
    assert [notice.line for notice in lists.notices] == lines


def test_an_empty_list_a_stray_one_and_an_uncovered_class_are_said(write):
    write("lists/per.txt", "Bo\nCy\n")
    write("lists/LOC.txt", "\n")
    folder = write("lists/SHIP.txt", "Oslo\n").parent
    source = load_noisy(Dataset(train=write("train.tsv", TRAIN), gazetteers=folder), NER)
    assert source.gazetteer.label(("Cy", "Oslo")) == ("B-PER", "O")
    assert all(part in said(source) for part in ("list is empty", "No list covers LOC", "not used: SHIP (1)"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [("SHIP.txt", "Fram", "Name them after LOC, PER"), ("PER.txt", "", "No list here"), ("PER.json", "[\n'", "JSON")],
)
def test_lists_that_can_label_nothing_are_an_error(write, name, content, message):
    with pytest.raises(InputError, match=message):
        load_noisy(Dataset(train=write("train.tsv", TRAIN), gazetteers=write(f"lists/{name}", content).parent), NER)


def test_noisy_labels_outside_the_clean_ones_are_left_out_and_said(write):
    noisy = write("noisy.tsv", "Cy\tB-per\nsaw\tO\nFram\tB-SHIP\nII\tI-SHIP\n")
    source = load_noisy(Dataset(train=write("train.tsv", TRAIN), noisy=noisy), NER)
    assert source.ready[0].label == ("B-PER", "O", "O", "O")
    assert "count as O: SHIP (1)" in said(source)
    assert "No noisy example has LOC" in said(source)

    train, noisy = (
        write(n, f"text,label\nfine tea,a\n{n} here,{last}\n") for n, last in (("t.csv", "b"), ("n.csv", "c"))
    )
    source = load_noisy(Dataset(train=train, noisy=noisy), task_named("classification"))
    assert [example.label for example in source.ready] == ["a"]
    assert "left out: c (1)" in said(source)


def test_noisy_data_that_teaches_nothing_is_refused(deeplo, write):
    write("lists/PER.txt", "Ann, Bo, Cy")
    given = (
        "task=ner",
        f"dataset.train={write('train.tsv', TRAIN)}",
        f"dataset.unlabelled={write('raw.txt', 'Cy ran')}",
    )
    assert "starts with 'Ann, Bo, Cy', labels nothing" in deeplo("inspect", *given, "dataset.gazetteers=lists").out
    for source in ("dataset.gazetteers=lists", f"dataset.noisy={write('ships.tsv', TRAIN.replace('B-', 'B-X'))}"):
        assert deeplo(*given, source, "strategy=mixing").status == 2


def test_vectors_learn_from_the_noisy_text_too():
    data = Data(
        {"main": Target(NER, [clean := NER.example("1", "a b")])}, resources={"noisy": [clean, NER.example("2", "c")]}
    )
    assert inputs_of(data) == [("a", "b"), ("c",)]


def test_a_word_that_is_only_a_byte_order_mark_is_read(write):
    dataset = Dataset(train=write("train.tsv", TRAIN), noisy=write("noisy.tsv", f"{TRAIN}\n\ufeff\tO\n"))
    assert len(load_noisy(dataset, NER).ready) == 4


def test_no_noisy_example_is_scored_or_stopped_on(tagged):
    dataset = Dataset(train=(path := tagged(layer="entity", sentences=60)), noisy=path, size=200, folds=3)
    drawn = draw(dataset, dataset.load(NER), NER, 1)
    for fold in drawn.folds:
        main = drawn.target(fold, stops_early=True)
        noisy = load_noisy(dataset, NER).resources(main, drawn.pool, drawn.held_out)["noisy"]
        groups = {example.group for example in noisy}
        assert groups.isdisjoint(example.group for example in (*fold.scored["dev"], *main.stop))
        assert len(with_noisy_labels(main.train, noisy)) == len(main.train) < len(noisy)


def test_gazetteers_label_the_pool_and_the_clean_examples(write):
    dataset = Dataset(train=write("train.tsv", TRAIN), gazetteers=write("lists/LOC.txt", "Rome\nAnn").parent)
    main = Target(NER, dataset.load(NER)["train"].examples[:1])
    noisy = load_noisy(dataset, NER).resources(main, [NER.example("raw", "to Rome")], frozenset())["noisy"]
    assert [example.label for example in noisy] == [("B-LOC", "O", "O"), ("O", "B-LOC")]


def test_training_on_dev_spends_its_labels_and_does_not_score_it():
    plain, with_dev = (draw(each, each.load(NER), NER, 1) for each in (Toy(size=50), Toy(size=50, train_on_dev=True)))
    assert with_dev.whole.labelled == [*plain.whole.labelled, *plain.dev_file]
    assert list(with_dev.whole.scored) == ["test"]
    assert not with_dev.dev_file
    with pytest.raises(InputError, match="needs a dev file"):
        draw(dataset := Toy(train_on_dev=True, dev_size=0), dataset.load(NER), NER, 1)


def test_inspect_scores_the_lists_and_a_run_labels_with_them(deeplo, write):
    write("train.tsv", TRAIN)
    write("lists/LOC.txt", "Rome\nBo\n")
    given = ("task=ner", "dataset.train=train.tsv", "dataset.gazetteers=lists")
    assert deeplo("inspect", *given, "--json").json["noisy"][-1] == {
        "label": "all",
        "precision": 0.5,
        "recall": 0.25,
        "f1": pytest.approx(1 / 3),
    }
    (run,) = deeplo(*given, "model=gazetteer", "--json").runs
    assert "Rome\tB-LOC" in deeplo("predict", f"run={run['path']}", f"input={write('new.txt', 'to Rome')}").out


def test_a_span_that_starts_inside_is_not_shown_as_a_mistake():
    example = {"input": ["Ann", "Lee"], "gold": ["B-PER", "I-PER"], "prediction": ["I-PER", "I-PER"]}
    run = SimpleNamespace(
        result={"choices": {"task": "ner"}, "metrics": {"dev": {}}, "labels": {"dev": {}}},
        seed=1,
        scored_examples=lambda split: [example | {"confidence": 0.5}],
        diagnostics=lambda kind: [],
    )
    assert details("", [run]).mistakes == []


@pytest.mark.parametrize(("name", "works"), [("ner", True), ("pos", False), ("copying", False)])
def test_the_gazetteer_model_is_offered_only_where_lists_can_be_read(write, name, works):
    task = task_named(name)
    assert isinstance(GazetteerLookup().check(task, frozenset({GAZETTEER})), Offers) == works
    dataset = Dataset(train=write("train.tsv", TRAIN), gazetteers=write("lists/LOC.txt", "Rome").parent)
    if works:
        assert load_noisy(dataset, task).gazetteer
    else:
        with pytest.raises(InputError, match="Lists can label spans"):
            load_noisy(dataset, task)


def test_word_tags_that_look_like_spans_are_renamed_as_whole_tags(write):
    dataset = Dataset(train=write("train.tsv", "a\tB-NP\nb\tO\n"), noisy=write("noisy.tsv", "c\tB-np\nd\tO\n"))
    assert [example.label for example in load_noisy(dataset, task_named("pos")).ready] == [("B-NP", "O")]
