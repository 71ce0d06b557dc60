import pytest

from deeplo import InputError
from deeplo.corpora.tagging.ewt import Ewt, _with_pronoun
from deeplo.datasets.downloads import Pin
from deeplo.datasets.resources.auxiliary import load_auxiliaries, with_columns
from deeplo.tasks import task_named

SRL = task_named("srl")
DOCUMENTS = 30
SKELETON = """\
d 0 0 [WORD] UH * - -

d 1 0 [WORD] NNP * - - (ARG0*) (ARG0*)
d 1 1 [WORD] VBD * go go.01 (V*) (V*
d 1 2 [WORD] VBG * fish fish.01 (ARGM-PRP*) *)

d 2 0 [WORD] VB * go go.01 (V*)
"""


@pytest.fixture(autouse=True)
def corpus(write, monkeypatch):
    """Each document has a sentence without a predicate, a good one, and one longer than its skeleton."""

    def sentences(n):
        texts = [["Hi\tO"], [f"Ana{n}\tB-PER", "went\tO", "fishing\tO"], ["Go\tO", "on\tO"]]
        for number, rows in enumerate(texts, 1):
            yield f"# sent_id = email-a-{n}-{number:04}\n" + "".join(f"1\t{row}\t-\t-\n" for row in rows) + "\n"

    paths = [write(f"email/00/a-{n}.xml.gold_skel", SKELETON) for n in range(DOCUMENTS)]
    paths.append(write("dev.iob2", "".join(text for n in range(DOCUMENTS + 1) for text in sentences(n))))
    monkeypatch.setattr(Ewt, "pins", lambda self: [Pin("", "", str(path), "") for path in paths])
    monkeypatch.setattr(Pin, "fetch", lambda pin: type(paths[0])(pin.path))


def test_roles_and_entities_are_joined_by_sentence_and_position():
    dataset = Ewt()
    first, second, *_ = with_columns(dataset.load(SRL), load_auxiliaries(dataset, SRL))["train"].examples
    assert first.input[1:] == second.input[1:] == ("went", "fishing")
    assert (first.focus, first.labels) == (1, {"main": ("B-ARG0", "O", "B-ARGM-PRP"), "entities": ("B-PER", "O", "O")})
    assert (second.focus, second.label) == (2, ("B-ARG0", "O", "O"))


def documents(dataset):
    return [{each.document for each in corpus.examples} for corpus in dataset.built_in(SRL).values()]


def test_no_document_is_in_two_splits_and_the_folds_test_on_all_but_dev():
    train, dev, test = documents(Ewt())
    assert [len(train), len(dev), len(test), len(train | dev | test)] == [24, 3, 3, DOCUMENTS]
    folds = [documents(Ewt(test_fold=fold)) for fold in range(1, 6)]
    assert all(fold[1] == dev and fold[0] == (train | test) - fold[2] for fold in folds)
    assert documents(Ewt(test_fold=7)) == folds[1]
    assert sorted(name for fold in folds for name in fold[2]) == sorted(train | test)


def test_roles_can_be_picked_and_renamed():
    assert SRL.label_counts(Ewt(roles={"ARG0": "AGENT"}).built_in(SRL)["dev"].examples) == {"AGENT": 6}
    with pytest.raises(InputError, match="ARG00, which is no role"):
        Ewt(roles={"ARG00": "AGENT"}).built_in(SRL)


@pytest.mark.parametrize(
    ("row", "tag"),
    [
        ("O You PRP", "B-PER"),
        ("O it PRP", "O"),
        ("O there RB", "B-LOC"),
        ("O there EX", "O"),
        ("I-ORG Us PRP", "I-ORG"),
    ],
)
def test_pronouns_outside_names_can_be_entities(row, tag):
    assert _with_pronoun(*row.split()) == tag
