from types import SimpleNamespace

import pytest

from deeplo.compare import search_space
from deeplo.compare.answer import FAILED
from deeplo.compare.borrowing import UdDownload
from deeplo.compare.proposals import left_out, proposals, rescues
from deeplo.compare.request import CompareRequest
from deeplo.compare.search_space import CandidateSpec, Combination, SearchSpace
from deeplo.config.compose import Configs
from deeplo.core.learner import Refusal
from deeplo.datasets.resources.related import Related
from deeplo.runner.job import Components
from deeplo.runner.pinning import Pinner
from deeplo.runner.plan import make_plan

TRANSFER = Combination("pretrained", strategy="transfer")


@pytest.fixture(autouse=True)
def no_hub_and_no_gpu(monkeypatch):
    monkeypatch.setattr(Pinner, "_encoder", lambda self, name, *details: {"name": name, "commit": "0"})
    monkeypatch.setattr(search_space, "has_gpu", lambda: False)


def space_of(*arguments):
    return SearchSpace(CompareRequest.parse(arguments, configs := Configs()), configs)


def test_the_ud_sample_is_borrowed_unasked_only_for_universal_tags_with_pretrained_parts(write):
    mine, own_tags = write("a.tsv", "Dogs\tNOUN\nbark\tVERB\n"), write("b.tsv", "Dogs\tNNS\nbark\tVBP\n")
    spec = space_of("task=pos", f"dataset.train={mine}")[TRANSFER]
    assert "dataset.related=ud" in spec.job.overrides
    assert isinstance(spec.downloads[-1], UdDownload)
    assert space_of("task=pos", f"dataset.train={own_tags}")[TRANSFER].needs == "related"
    assert isinstance(space_of("task=pos", f"dataset.train={mine}", "pretrained=false")[TRANSFER], Refusal)


def test_the_ud_sample_joins_the_users_own_related_files(write):
    mine, other = write("a.tsv", "Dogs\tNOUN\nbark\tVERB\n"), write("b é.tsv", "Cats\tNOUN\nmew\tVERB\n")
    job = space_of("task=pos", f"dataset.train={mine}", f"dataset.related={other}")[TRANSFER].job
    for each in (job, make_plan(job.overrides, False, Configs()).jobs[0]):
        related = Components.of(each.setup.config).dataset.resource(Related)
        assert (related.files(), related.has_ud) == ([other], True)


def test_the_english_encoder_is_tried_on_english_alone(write):
    for text, kind in (
        ("what is the rate for my card", CandidateSpec),
        ("was ist der Kurs meiner Karte heute hier in Bonn und in Ulm und in Kiel", Refusal),
    ):
        train = write("train.csv", f"text,label\n{text},a\nok,b\n")
        assert isinstance(
            space_of("task=classification", f"dataset.train={train}")[Combination("pretrained_english")], kind
        )


def test_an_encoder_is_adapted_only_with_time_for_it_and_for_a_share_of_that_time():
    keys, adapted = ("task=pos", "dataset=toy", "dataset.size=100"), Combination("pretrained", strategy="adapt_encoder")
    assert "budget=30m" in space_of(*keys)[adapted].reason
    assert space_of(*keys, "budget=1h")[adapted].job.setup.config["strategy"]["minutes"] == 18


def test_an_input_that_no_candidate_used_is_listed(tagged):
    other = tagged("other.tsv", language="other")
    space = space_of("task=pos", "dataset=toy", f"dataset.auxiliary={other}", f"dataset.related={other}", "model=crf")

    def unused(*combinations):
        ran = [SimpleNamespace(spec=space[each], folds=[0], is_trivial=False, stopped=None) for each in combinations]
        return {key for keys in left_out(space, ran).values() for key in keys if key.startswith("dataset.")}

    assert unused(Combination("crf")) == {"dataset.auxiliary", "dataset.related"}
    assert unused(Combination("crf"), Combination("crf", strategy="transfer")) == {"dataset.auxiliary"}


def test_raw_text_that_no_candidate_read_is_listed(tagged, write):
    space = space_of("task=pos", f"dataset.train={tagged()}", f"dataset.unlabelled={write('raw.txt', 'ko su')}")
    for combination, is_listed in (
        (Combination("hmm"), True),
        (Combination("crf", "svd"), False),
        (Combination("crf", strategy="self_training"), False),
    ):
        ran = [SimpleNamespace(spec=space[combination], folds=[0], is_trivial=False, stopped=None)]
        assert any("dataset.unlabelled" in keys for keys in left_out(space, ran).values()) == is_listed


def test_an_encoder_that_cannot_read_the_script_is_adapted_or_the_reason_is_given():
    def failed_in(*keys):
        space = space_of("task=pos", "dataset=toy", "dataset.size=100", *keys)
        spec = space[Combination("pretrained")]
        return space, [SimpleNamespace(spec=spec, folds=[], is_trivial=False, stopped=FAILED)]

    [(spec, base)] = rescues(*failed_in("budget=30m"))
    assert (str(spec.combination), base) == ("pretrained + adapt_encoder", None)
    assert not list(rescues(*failed_in()))
    assert any("budget=30m" in why and "strategy=adapt_encoder" in keys for why, keys in left_out(*failed_in()).items())


def test_an_encoder_of_sentences_is_adapted_only_if_that_is_named():
    keys = "task=classification", "dataset=toy", "dataset.size=20", "budget=1h"
    adapted = Combination("pretrained", strategy="adapt_encoder")
    assert isinstance(space_of(*keys)[adapted], Refusal)
    assert isinstance(space_of(*keys, "strategy=adapt_encoder")[adapted], CandidateSpec)


def test_related_data_goes_to_the_encoder_even_behind_a_quick_leader(tagged):
    space = space_of("task=pos", "dataset=toy", f"dataset.related={tagged('other.tsv', language='other')}")
    ranked = [
        SimpleNamespace(spec=space[Combination(model)], is_trivial=False, stopped=None)
        for model in ("hmm", "pretrained")
    ]
    proposed = {str(spec.combination) for spec, _ in proposals(space, ranked)}
    assert {"hmm + transfer", "pretrained + transfer"} <= proposed
