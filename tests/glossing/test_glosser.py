"""The glosser on small made-up languages, and its parts against slow, obvious code."""

import math
from itertools import combinations_with_replacement, pairwise

import numpy as np
import pytest

from deeplo import Context, Data, Target
from deeplo.core.labels.glosses import candidates_of
from deeplo.core.records import Records
from deeplo.corpora.generated.toy import Toy
from deeplo.formats.glossing.record import Record
from deeplo.models.glossing.alignment import best_cuts, posteriors, surface_analyses
from deeplo.models.glossing.analysis import given_analysis
from deeplo.models.glossing.choice import Choice, Chooser, Option
from deeplo.models.glossing.glosser import Glosser
from deeplo.models.glossing.morphotactics import EDGE, NEW_STEM, Morphotactics
from deeplo.models.glossing.word_glosses import WordGlosses
from deeplo.tasks.glossing.task import Glossing

TASK = Glossing()
STEMS = {"kum": "dog", "pelat": "house", "sori": "river", "tavin": "stone", "mor": "bird", "lunes": "tree"}


def record(words, morphemes="", glosses="", translation=""):
    words = tuple(words.split())
    return Record(0, words, *(tuple(line.split()) or ("",) * len(words) for line in (morphemes, glosses)), translation)


def fitted(records, lexicon=()):
    train = [TASK.glossed(each, "train", number) for number, each in enumerate(records)]
    model = Glosser().fit(Data({"main": Target(TASK, train)}, resources={"lexicon": lexicon}), Context()).model
    return lambda *lines, **keys: next(model.predict([TASK.unglossed(record(*lines, **keys), "new", 1)]))


def paradigm(with_morphemes=True):
    """Every stem in every form, but for the dog's."""
    forms = [("{}", "{}", "{}"), ("{}lar", "{}-lAr", "{}-PL"), ("{}mi", "{}=mi", "{}=Q"), ("{}da", "{}-da", "{}-LOC")]
    return [
        record(word.format(stem), morphemes.format(stem) * with_morphemes, gloss.format(meaning), f"the {meaning}")
        for stem, meaning in STEMS.items()
        for word, morphemes, gloss in forms[: 1 if stem == "kum" else None]
    ]


@pytest.fixture(scope="module")
def gloss():
    return fitted(paradigm(), [("zebin", "canoe")])


def test_an_unseen_word_is_split_into_underlying_forms_with_their_own_boundaries(gloss):
    label = gloss("Kumlar, kummi?").label
    assert [(each.morphemes, each) for each in label] == [("kum-lAr", "dog-PL"), ("kum=mi", "dog=Q")]


def test_without_a_morpheme_line_glosses_are_aligned_to_parts_of_words():
    gloss = fitted(paradigm(with_morphemes=False))
    assert [(each.morphemes, each) for each in gloss("kumlar kummi").label] == [
        ("kum-lar", "dog-PL"),
        ("kum=mi", "dog=Q"),
    ]
    assert gloss("kumda", "kum-da").label == ("dog-LOC",)


def test_a_new_stem_is_named_by_the_translation_or_the_lexicon_and_is_otherwise_unknown(gloss):
    assert gloss("wogulda", translation="the canyon").label == ("canyon-LOC",)
    assert gloss("wogulda", "wogul-da", translation="the canyon").label == ("canyon-LOC",)
    assert gloss("zebinlar").label == gloss("zebinlar", "zebin-lAr").label == ("canoe-PL",)
    unknown = gloss("wogulda 1984 !")
    assert unknown.label == ("???-LOC", "1984", "!")
    assert unknown.token_confidences[0] < 0.01 < 0.5 < gloss("pelatda").confidence


def test_context_and_translation_choose_between_homophones():
    records = [record(f"{stem} na", f"{stem} na", f"{meaning} DEF") for stem, meaning in STEMS.items()]
    records += [record(f"na {stem}", f"na {stem}", f"NEG {meaning}") for stem, meaning in STEMS.items()]
    records += [record("bal", "bal", meaning, f"some {meaning}") for meaning in ["honey", "fish"] * 3]
    gloss = fitted(records)
    assert gloss("wog na").label[1] == "DEF"
    assert gloss("na wog").label[0] == "NEG"
    for meaning, other in ("honey", "fish"), ("fish", "honey"):
        candidates = candidates_of(gloss("bal", translation=f"more {meaning}"))[0]
        assert [each.gloss for each in candidates] == [meaning, other]


def test_infixes_and_reduplicants_carry_over_to_other_stems():
    records = [record(stem, stem, meaning) for stem, meaning in STEMS.items()]
    for stem, meaning in list(STEMS.items())[1:]:
        records.append(record(f"{stem[0]}um{stem[1:]}", f"{stem[0]}<um>{stem[1:]}", f"<AV>{meaning}"))
        records.append(record(stem[:2] + stem, f"{stem[:2]}~{stem}", f"DISTR.PL~{meaning}"))
    gloss = fitted([*records, record("dalik", "dalik", "sleep")])
    assert gloss("dumalik dadalik", "d<um>alik da~dalik").label == ("<AV>sleep", "DISTR.PL~sleep")
    assert [(each.morphemes, each) for each in gloss("dumalik").label] == [("d<um>alik", "<AV>sleep")]


@pytest.mark.parametrize("segmented", [True, False])
def test_it_beats_whole_word_memory_on_the_toy_language(segmented):
    task = Glossing(segmented)
    train, dev = (Toy(sentences=24).load(task)[split].examples for split in ("train", "dev"))
    scores = []
    for learner in Glosser(), WordGlosses():
        model = learner.fit(Data({"main": Target(task, train)}), Context()).model
        predictions = list(model.predict(each.unlabelled() for each in dev))
        scores.append(task.score(Records(task.records(dev, predictions)))["word_accuracy"])
    assert scores[0] > max(scores[1] + 0.2, 0.85)


def test_one_sentence_and_odd_words_are_enough_to_fit():
    odd = f"- -- a- = <x> {'a' * 200} {'-'.join('a' * 30)}"
    for gloss in fitted([record(odd, odd, odd)]), fitted([record("a", "", "X")]):
        assert len(gloss(odd).label) == len(gloss(odd, odd).label) == 7


def test_forward_backward_and_viterbi_equal_enumeration():
    weights = np.triu(np.random.default_rng(0).random((4, 3, 6, 6)))
    cuts = [(0, *inner, 5) for inner in combinations_with_replacement(range(6), 2)]
    for own, posterior, best in zip(weights, posteriors(weights), best_cuts(weights), strict=True):
        products = [math.prod(own[i, a, b] for i, (a, b) in enumerate(pairwise(cut))) for cut in cuts]
        expected = np.zeros_like(own)
        for cut, product in zip(cuts, products, strict=True):
            expected[range(3), cut[:-1], cut[1:]] += product / sum(products)
        assert np.allclose(posterior, expected)
        assert tuple(best) == cuts[np.argmax(products)]


def test_alignment_finds_the_cuts_that_made_the_words():
    entries = [(each.words[0], "", each.glosses[0]) for each in paradigm()]
    assert [each.morphs[0].spelling in STEMS for each in surface_analyses(entries)] == [True] * len(entries)


def test_morph_probabilities_leave_room_only_for_new_stems():
    analyses = [given_analysis(each.morphemes[0], each.glosses[0]) for each in paradigm()]
    model, morphs = Morphotactics(analyses, ()), {morph for each in analyses for morph in each.morphs}
    for before in (EDGE, *morphs):
        known = sum(math.exp(model.log_probability(before, after)) for after in (*morphs, EDGE))
        assert 1 - math.exp(model.log_probability(before, NEW_STEM)) - 1e-9 <= known < 1


def test_the_factored_choice_equals_one_with_every_pairing_written_out():
    rng = np.random.default_rng(0)
    factored, plain = [], []
    for _ in range(60):
        contexts = {name: rng.random() for name in "xy"}
        options = [Option({"v": rng.normal()}, frozenset(traits)) for traits in ("a", "ab", "c")]
        factored.append(Choice(options, contexts))
        paired = [{trait + name: value for trait in own.traits for name, value in contexts.items()} for own in options]
        plain.append(Choice([Option(own.values | more) for own, more in zip(options, paired, strict=True)], {}))
    chosen = rng.integers(3, size=60).tolist()
    first, second = (Chooser.fit(each, chosen, {"v": 1.0}, 1.0).probabilities(each) for each in (factored, plain))
    assert np.allclose(first, second, atol=1e-3)
