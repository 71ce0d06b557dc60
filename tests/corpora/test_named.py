import pytest

from deeplo import InputError
from deeplo.config.build import build
from deeplo.config.compose import Configs
from deeplo.core.universal import UNIVERSAL_TAGS
from deeplo.corpora.generated.toy import Toy
from deeplo.corpora.tagging.cantonese import Cantonese
from deeplo.corpora.tagging.ud import TREEBANKS, Treebank
from deeplo.datasets.downloads import Pin
from deeplo.tasks import task_named

POS = task_named("pos")
CONFIGS = Configs()


@pytest.mark.parametrize("language", TREEBANKS)
def test_every_treebank_is_pinned(language):
    small, full = (Treebank(language=language, stand_in=stand_in).pins() for stand_in in (True, False))
    assert any("-test" in pin.path for pin in small)
    assert any("-train" in pin.path for pin in full) == (language not in ("chukchi", "arabic_pud"))


def test_a_language_goes_by_its_name_or_code():
    assert Treebank(language="no").pins() == Treebank(language="Norwegian-Bokmaal").pins()
    with pytest.raises(InputError, match="Did you mean irish"):
        Treebank(language="irisch").pins()


def test_no_dataset_ignores_a_language():
    def pins(name, language):
        config = CONFIGS.block("dataset", {"dataset": name}) | {"language": language}
        return build(config, "dataset").pins()

    for name in sorted(set(CONFIGS.options("dataset")) - {"toy"}):
        with pytest.raises(InputError, match=r"dataset\.language(=| is )yoruba"):
            pins(name, "yoruba")
    assert pins("wmt_news", "french") != pins("wmt_news", "english")
    with pytest.raises(InputError, match="Choose from: english"):
        pins("english_french", "french")


@pytest.mark.parametrize(("language", "sizes"), [("german", [20, 20, 40]), ("chukchi", [10, 10, 20])])
def test_a_stand_in_for_train_shares_no_sentence_and_is_announced(language, sizes, write, monkeypatch):
    def fetch(pin):
        return write(pin.path, "".join(f"1\t{pin.path}{n}\t_\tX" + "\t_" * 6 + "\n\n" for n in range(40)))

    monkeypatch.setattr(Pin, "fetch", fetch)
    corpora = Treebank(language=language).built_in(POS)
    texts = [{example.input for example in corpora[split].examples} for split in ("train", "dev", "test")]
    assert [len(each) for each in texts] == sizes
    assert len(set.union(*texts)) == sum(sizes)
    assert "Stand-in" in corpora["train"].notices[0].message


def test_the_toy_language_is_seeded():
    first, again, other = (Toy(language=name).built_in(POS)["train"].examples for name in ("a", "a", "b"))
    assert first == again != other


def test_the_demo_corpus_has_universal_tags():
    corpora = Cantonese().load(POS)
    assert {"NOUN", "VERB", "PUNCT"} <= set(POS.label_counts(corpora["train"].examples)) <= {*UNIVERSAL_TAGS, "CONJ"}
    assert POS.counts(corpora["test"].examples)["tokens"] > 2000


def test_a_users_file_replaces_one_split_of_a_named_dataset(tagged):
    corpora = Toy(test=tagged(sentences=3)).load(POS)
    assert [len(corpora[split].examples) for split in ("train", "test")] == [200, 3]
