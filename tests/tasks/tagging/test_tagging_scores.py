import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import classification_report, f1_score, precision_score, recall_score
from seqeval.metrics.sequence_labeling import get_entities

from deeplo import Prediction
from deeplo.core.records import Records
from deeplo.core.spans import detect_scheme, spans_of, to_bio
from deeplo.tasks import task_named

NER, POS = task_named("ner"), task_named("pos")
TAGS = st.sampled_from(["O", "O", "O", *(f"{prefix}-{kind}" for prefix in "BIES" for kind in ("X", "creative-work"))])
PAIRS = st.lists(st.lists(st.tuples(TAGS, TAGS), min_size=1, max_size=8), min_size=1, max_size=6)


def records(task, gold, predicted):
    examples = [task.example(str(n), ["w"] * len(tags), tuple(tags)) for n, tags in enumerate(gold)]
    return Records(task.records(examples, [Prediction(tuple(tags), 1.0) for tags in predicted]))


def sides(pairs):
    return [[[pair[side] for pair in sentence] for sentence in pairs] for side in (0, 1)]


@given(PAIRS)
def test_span_scores_equal_seqeval(pairs):
    gold, predicted = sides(pairs)
    found = records(NER, gold, predicted)
    scores = NER.score(found)
    for name, reference in {"f1": f1_score, "precision": precision_score, "recall": recall_score}.items():
        assert (scores[name] or 0) == pytest.approx(reference(gold, predicted, zero_division=0))
    if by_label := NER.score_labels(found):
        report = classification_report(gold, predicted, output_dict=True, zero_division=0)
        for label, each in by_label.items():
            assert (each["f1"], each["support"]) == pytest.approx((report[label]["f1-score"], report[label]["support"]))


@given(st.lists(TAGS, max_size=10))
def test_spans_equal_seqevals_and_survive_conversion_to_bio(tags):
    assert [(span.type, span.start, span.end - 1) for span in spans_of(tags)] == get_entities(tags)
    assert spans_of(to_bio(tags)) == spans_of(tags)


@given(PAIRS, st.randoms(), st.sampled_from([POS, NER]))
def test_a_weight_is_a_number_of_repeats(pairs, rng, task):
    weights = [rng.randint(1, 3) for _ in pairs]
    repeated = [sentence for sentence, weight in zip(pairs, weights, strict=True) for _ in range(weight)]
    expected = task.score(records(task, *sides(repeated)))
    assert task.score(records(task, *sides(pairs)), np.array(weights, float)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("tags", "scheme"),
    [
        ("I-LOC B-LOC O I-PER", "IOB1"),
        ("B-LOC B-LOC O B-PER I-PER", "BIO"),
        ("S-LOC S-LOC O B-PER E-PER", "BIOES"),
        ("U-LOC U-LOC O B-PER L-PER", "BILOU"),
    ],
)
def test_each_scheme_is_detected_and_gives_three_spans(tags, scheme):
    assert detect_scheme([tags.split()]) == scheme
    assert [span.type for span in spans_of(tags.split())] == ["LOC", "LOC", "PER"]


@pytest.mark.parametrize(
    ("gold", "predicted", "f1"), [("B-X E-X B-X E-X", "B-X I-X I-X E-X", 0), ("O B-X", "O I-X", 1), ("O", "O", None)]
)
def test_spans_are_matched_as_conlleval_matches_them(gold, predicted, f1):
    assert NER.score(records(NER, [gold.split()], [predicted.split()]))["f1"] == f1


def test_accuracy_is_split_by_whether_training_saw_the_word():
    train = [POS.example("", ["café", "b"], ("N", "V"))]
    gold = [POS.example("", ["cafe\u0301", "b", "c", "d", "e"], ("N", "V", "N", "N", "NEW"))]
    found = Records(POS.records(gold, [Prediction(("N", "N", "N", "N", "N"), 1.0)], train))
    assert POS.score(found) == pytest.approx({"accuracy": 3 / 5, "seen_accuracy": 1 / 2, "unseen_accuracy": 2 / 3})
    assert POS.score_labels(found)["N"] == {"precision": 0.6, "recall": 1, "f1": 0.75, "support": 3}
    assert POS.score_labels(found)["NEW"] == {"precision": None, "recall": 0, "f1": 0, "support": 1}
