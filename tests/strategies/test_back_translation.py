from dataclasses import dataclass, field, replace

import numpy as np
import PIL.Image
import pytest

from deeplo import Context, Data, Fit, Offers, Prediction, Target, check_learner
from deeplo.core.images import IMAGE, Image, image_of
from deeplo.core.needs import PARALLEL, SYNTHETIC, TARGET_SENTENCES
from deeplo.core.read_options import ReadOptions
from deeplo.corpora.translation.hindi_captions import Flickr30k, HindiVisualGenome
from deeplo.datasets.downloads import Pin
from deeplo.models.baselines.lookup import Lookup
from deeplo.models.tagging.crf.learner import Crf
from deeplo.models.translation.phrase_based import PhraseBased
from deeplo.resources.parallel import SEEN
from deeplo.strategies.semi_supervised.back_translation import BackTranslation
from deeplo.strategies.supervised import Supervised
from deeplo.tasks import task_named

TASK = task_named("translation")


@dataclass
class Spy:
    """Remembers what it was trained on, and writes each input backwards."""

    stops_early: bool = False
    seen: list = field(default_factory=list, repr=False)

    def check(self, task, have):
        return Offers(stops_early=self.stops_early)

    def fit(self, data, context, start=None):
        self.seen.append(data.main.train)
        return Fit(self)

    def predict(self, examples):
        return (Prediction(example.input[::-1], 1.0) for example in examples)

    def pairs(self):
        return [(example.input, example.label) for example in self.seen[-1]]


def data_of(*texts):
    captions = [
        replace(TASK.example("", text), features={IMAGE: Image(str(n), np.ones(1))}) for n, text in enumerate(texts)
    ]
    resources = {PARALLEL: [TASK.example("", "ek", "one")], TARGET_SENTENCES: captions}
    return Data({"main": Target(TASK, [TASK.example("", "do", "two")])}, resources=resources)


@pytest.mark.parametrize("task", ["translation", "normalization"])
def test_keeps_the_contract(task):
    model = PhraseBased(tuning_rounds=0, beam=2)
    check_learner(BackTranslation(inner=model, reverse=model), task)


@pytest.mark.parametrize("real", [True, False])
def test_the_reverse_model_learns_from_all_real_pairs_and_captions_keep_their_images(real, tmp_path):
    inner, reverse = Spy(), Spy()
    BackTranslation(inner=Supervised(inner), reverse=reverse, real=real).fit(
        data_of("cat", "cat"), Context(cache=tmp_path)
    )
    assert reverse.pairs() == [("two", "do"), ("one", "ek")]
    assert inner.pairs() == [("do", "two"), ("ek", "one")] * real + [("tac", "cat")] * 2
    assert [image_of(example).name for example in inner.seen[0][-2:]] == ["0", "1"]


def test_the_baseline_trains_on_the_same_real_pairs():
    assert Supervised(Spy()).fit(data_of("cat"), Context()).model.pairs() == [("do", "two"), ("ek", "one")]


def test_the_corpus_is_cached_across_seeds_and_not_across_texts(tmp_path):
    strategy = BackTranslation(inner=Spy(), reverse=Spy())
    for seed, text, fits in (1, "cat", 1), (2, "cat", 1), (1, "dog", 2):
        strategy.fit(data_of(text), Context(seed, cache=tmp_path))
        assert (len(strategy.reverse.seen), strategy.inner.pairs()[-1]) == (fits, (text[::-1], text))


def test_an_exported_corpus_can_be_supplied_again(tmp_path):
    strategy, data = BackTranslation(inner=Spy(), reverse=Spy()), data_of("a cat", "a dog", "a cat")
    strategy.fit(data, Context(cache=tmp_path)).artifacts["synthetic.tsv"].write(tmp_path / "made.tsv")
    supplied = {SYNTHETIC: TASK.read(tmp_path / "made.tsv", ReadOptions(), SYNTHETIC).examples}
    replace(strategy, reverse=None).fit(replace(data, resources=data.resources | supplied), Context())
    first, again = ([(e.input, e.label, image_of(e)) for e in train] for train in strategy.inner.seen)
    assert first == again


def test_normalization_takes_each_word_of_modern_text_and_loses_no_label_to_the_reverse_model(tmp_path):
    task, inner = task_named("normalization"), Spy()
    main = Target(task, [task.example("", "olde", "old")], [task.example("", "ye", "the")], may_train_on_stop=True)
    data = Data({"main": main}, resources={"target_text": ("the end, the 2 ends.",)})
    BackTranslation(inner=inner, reverse=Spy(stops_early=True)).fit(data, Context(cache=tmp_path))
    assert inner.pairs() == [("olde", "old"), ("ye", "the"), ("eht", "the"), ("dne", "end"), ("sdne", "ends")]


def test_refusals():
    task = task_named("normalization")
    assert BackTranslation(inner=Lookup(), reverse=Lookup()).check(task, frozenset()).needs == "target_text"
    assert "reverse model" in BackTranslation(inner=Lookup(), reverse=Crf()).check(task, frozenset()).reason


def test_visual_genome_cuts_off_the_tags_and_hides_the_training_hindi(write, monkeypatch):
    rows = {"train": "a cat##cat,bed,cat\tबिल्ली\n", "dev": "a cat##\tएक बिल्ली\n", "test": "a bed##bed\tपलंग\n"}
    monkeypatch.setattr(Pin, "fetch", lambda pin: write(pin.path, "en\thi\n" + rows[pin.path.split("/")[-1][:-10]]))
    corpora = HindiVisualGenome(training="monolingual", parallel=write("general.tsv", "एक\tone\nदो\ttwo\n")).load(TASK)
    (caption,) = corpora[TARGET_SENTENCES].examples
    assert (caption.input, caption.labels, image_of(caption).content.tolist()) == ("a cat", {}, [1, 2])
    assert [example.label for example in corpora["train"].examples] == ["one", "two"]
    assert [SEEN in corpora[split].examples[0].features for split in ("dev", "test")] == [True, False]


def test_flickr30k_trains_on_no_caption_of_a_scored_picture(write, tmp_path):
    write("results_20130124.token", "".join(f"{n}.jpg#{k}\tCaption {n} {k} .\n" for n in range(3) for k in range(2)))
    (tmp_path / "flickr30k-images").mkdir()
    for number in range(3):
        PIL.Image.new("RGB", (8, 8)).save(tmp_path / "flickr30k-images" / f"{number}.jpg")
    for number, split in enumerate(("dev", "test")):
        write(f"{split}.tsv", f"source\ttarget\timage\nएक\tCaption {number} 0 .\t{number}.jpg\n")
    dataset = Flickr30k(folder=tmp_path, training="monolingual", parallel=write("general.tsv", "एक\tone\nदो\ttwo\n"))
    assert [example.input for example in dataset.load(TASK)[TARGET_SENTENCES].examples] == [
        "Caption 2 0 .",
        "Caption 2 1 .",
    ]
