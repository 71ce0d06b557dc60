import hashlib
from pathlib import Path

import pytest

from deeplo import load
from deeplo.core.errors import InputError
from deeplo.corpora.generated.toy import Toy
from deeplo.corpora.tagging.ud import Treebank
from deeplo.datasets import ud_sample
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.downloads import Pin
from deeplo.datasets.grouping import without_quotations
from deeplo.datasets.resources.related import Related
from deeplo.resources.related import by_collection
from deeplo.tasks import task_named

POS = task_named("pos")


@pytest.fixture
def files(tmp_path):
    """Write toy sentences to files, each given as its name and a slice of one corpus."""
    examples = list({each.input: each for each in Toy(sentences=60).load(POS)["train"].examples}.values())

    def make(name, start, stop):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        POS.write(examples[start:stop], path)
        return path

    return make


def loaded(dataset, task=POS):
    return dataset.resource(Related).load(dataset, task)


def test_sources_get_names_that_tell_them_apart_and_lose_the_users_sentences(files):
    related = (files("hau/train.conllu", 5, 20), files("ibo/train.conllu", 20, 35))
    dataset = Dataset(train=files("mine.conllu", 0, 10), test=files("test.conllu", 30, 40), related=related)
    assert {name: len(each) for name, each in loaded(dataset).sources.items()} == {
        "hau/train.conllu": 10,
        "ibo/train.conllu": 10,
    }


def test_a_source_spells_its_classes_as_the_user_does(write):
    mine = write("mine.csv", "text,label\nsweet tea,Good\nsour milk,Bad\n")
    other = write("other.csv", "text,label\n" + "".join(f"cake {n},good\n" for n in "abcde"))
    sources = loaded(Dataset(train=mine, related=other), task_named("classification")).sources
    assert {each.label for each in sources["other.csv"]} == {"Good"}


def test_wrong_settings_name_their_key(files):
    mine = files("mine.conllu", 0, 10)
    for key, attempt in {
        "dataset.related": lambda: loaded(Dataset(train=mine, related=mine)),
        "related_without": lambda: Dataset(train=mine, related="ud", related_without=("Tamill",)),
    }.items():
        with pytest.raises(InputError) as raised:
            attempt()
        assert raised.value.key == key
    with pytest.raises(InputError, match="not for task=ner"):
        Dataset(train=mine, related="ud").require_fit_for(task_named("ner"))


def test_the_ud_sample_leaves_out_a_named_datasets_language_and_those_asked_for():
    dataset = Treebank(language="nn", related="ud", related_without=("tamil", "Irish-IDT"))
    pinned = {pin.repository.partition("UD_")[2] for pin in dataset.resource(Related).pins(dataset)}
    assert ud_sample.LICENCES.keys() - pinned == {"Norwegian-Bokmaal", "Tamil-TTB", "Irish-IDT"}


def test_the_ud_sample_is_whole_sentences_shown_with_their_licence(files, tmp_path, monkeypatch):
    whole = files("mirror/dev.conllu", 10, 50)
    pin = Pin("mirror", "0", "dev.conllu", f"sha256:{hashlib.sha256(whole.read_bytes()).hexdigest()}")
    monkeypatch.setenv("DEEPLO_MIRROR", str(tmp_path))
    monkeypatch.setattr(ud_sample, "pin_of", lambda name: pin)
    monkeypatch.setattr(ud_sample, "LICENCES", {"Toy-TB": "CC0"})
    monkeypatch.setattr(ud_sample, "WORDS", 50)
    sample = loaded(Dataset(train=files("mine.conllu", 0, 10), related="ud"))
    lengths = [len(each.input) for each in sample.sources["Toy-TB"]]
    assert sum(lengths[:-1]) < 50 <= sum(lengths)
    assert sample.summary(POS, {})[-1].strip() == "CC0: Toy-TB"
    both = loaded(Dataset(train=files("mine.conllu", 0, 10), related=(files("other.conllu", 10, 20), "ud")))
    groups = {name: list(sources) for name, sources in by_collection(both.sources).items()}
    assert groups == {None: ["other.conllu"], "ud": ["Toy-TB"]}
    assert both.summary(POS, {})[1:] == sample.summary(POS, {})
    assert [each.rows for each in both.findings((), None, {})] == [[("Toy-TB", "CC0")]]


def test_without_labels_it_predicts_and_has_no_score(files, deeplo):
    arguments = "task=pos", f"dataset.related={files('other.conllu', 0, 40)}"
    run = deeplo(*arguments, "strategy=transfer", "--json").json["runs"][0]
    assert run["metrics"] == {}
    assert any("no score" in warning for warning in run["warnings"])
    assert len(load(run["path"]).predict([["ko", "su"]])[0].label) == 2
    scored = deeplo(*arguments, "strategy=transfer", f"dataset.test={files('test.conllu', 40, 50)}", "--json")
    assert not any("count as errors" in warning for warning in scored.json["runs"][0]["warnings"])
    assert "dataset.train=FILE" in deeplo(*arguments, "--json").json["error"]["message"]


def test_noncommercial_treebanks_can_be_left_out_together():
    dataset = Treebank(language="ta", related=Path("UD"), related_without="noncommercial")
    kept = [ud_sample.LICENCES[pin.repository.partition("UD_")[2]] for pin in dataset.resource(Related).pins(dataset)]
    assert len(kept) == 16
    assert not any("NC" in licence for licence in kept)


def test_a_source_with_none_of_the_users_labels_is_named_and_left_out(files, write):
    mine, other = files("mine.conllu", 0, 10), write("names.tsv", "Ada\tB-PER\nsings\tO\n")
    found = loaded(Dataset(train=mine, related=(files("good.conllu", 10, 20), other)))
    assert list(found.sources) == ["good.conllu"]
    assert any("names.tsv has none of train's labels" in notice.message for notice in found.notices)
    for related in (other, Path()):
        with pytest.raises(InputError):
            loaded(Dataset(train=mine, related=related))


def test_raw_text_that_holds_a_scored_sentence_is_dropped():
    scored = [POS.example("1", ["The", "old", "ferry", "left", "at", "dawn", "."]), POS.example("2", ["Thank", "you"])]
    raw = ["It rained. the old ferry left at dawn! We slept.", "The old ferry left at noon.", "Thank you for the tea"]
    kept = without_quotations(scored, [POS.example(text, text.split()) for text in raw])
    assert [each.id for each in kept] == raw[1:]
