import pytest

from deeplo.compare.answer import IN_DOUBT, WINNER, Answer, Row, Verdict
from deeplo.report.writing.advice import Advice
from deeplo.report.writing.methods import comparison_methods
from deeplo.report.writing.wording import technique
from deeplo.stats.intervals import Estimate
from deeplo.stats.verdicts import CANNOT_TELL, HELPS, Finding

VECTORS = {"model": "mean_vectors", "embeddings": "svd"}


def answer_with(verdict, difference, default="tfidf"):
    rows = [
        Row("mean_vectors + svd", [VECTORS], WINNER, 0.7, 5, 1),
        Row("tfidf", [{"model": "tfidf"}], IN_DOUBT, 0.7 - difference, 5, 1),
    ]
    finding = Finding("", verdict, Estimate(difference, 0.05, 10**6), 0.5)
    verdicts = [Verdict(rows[0].name, "tfidf", difference, finding, 5, 0)]
    return Answer("accuracy", {"examples": 150}, 5, rows, verdicts, False, True, "settled", 30, default=default)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_choice_in_doubt_says_how_much_worse_it_could_be(sign):
    assert (
        "TF-IDF: it could be up to 0.048 worse"
        in Advice(answer_with(CANNOT_TELL, sign * 0.05), sign).doubt_about_choice()
    )
    assert not Advice(answer_with(HELPS, sign * 0.2), sign).doubt_about_choice()


def test_the_picture_explains_a_new_model_as_well_as_its_vectors():
    (bar,), _ = Advice(answer_with(HELPS, 0.2), 1).picture()
    assert all(technique(*choice).does in bar.does for choice in VECTORS.items())


@pytest.mark.parametrize("default", ["tfidf", None])
def test_the_methods_give_the_rule_for_replacing_the_default_model_where_it_applied(default):
    answer, run = answer_with(HELPS, 0.2, default), {"status": "done", "choices": VECTORS}
    assert ("default model, TF-IDF" in comparison_methods(answer, Advice(answer, 1), [run], None)) == bool(default)
