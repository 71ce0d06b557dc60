import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from deeplo import check_learner
from deeplo.core.errors import InputError
from deeplo.core.examples import MAIN
from deeplo.core.learner import Context, Data, Target
from deeplo.models.classification.ngrams import character_ngrams, word_ngrams, words_of
from deeplo.models.classification.tfidf import Tfidf
from deeplo.models.classification.tfidf_features import NgramWeights
from deeplo.tasks import task_named

TASK = task_named("classification")
ANALYZERS = {
    "words": lambda text: word_ngrams(words_of(text.lower()), 3),
    "characters": lambda text: [ngram for chunk in text.lower().split() for ngram in character_ngrams(chunk, 3)],
}


def predictions(train, texts, **settings):
    data = Data({MAIN: Target(TASK, [TASK.example(text, text, label) for text, label in train])})
    return list(Tfidf(**settings).fit(data, Context()).model.predict(TASK.example("", text) for text in texts))


@pytest.mark.parametrize("settings", [{}, {"regularization": "cv", "word_ngrams": 0}, {"char_ngrams": 0}])
def test_keeps_the_contract(settings):
    check_learner(Tfidf(**settings), TASK)


@pytest.mark.parametrize("unit", ANALYZERS)
@given(train=st.lists(st.text("aAb் .", max_size=12), max_size=5), new=st.text("abc .", max_size=12))
def test_vectors_equal_those_of_scikit_learn(unit, train, new):
    train = [*train, "a b"]
    weights, vectors = NgramWeights.fit(unit, 3, train, 10_000)
    reference = TfidfVectorizer(analyzer=ANALYZERS[unit], sublinear_tf=True)
    expected = reference.fit_transform(train).toarray()
    order = np.argsort([reference.vocabulary_[ngram] for ngram in weights.ngrams])
    np.testing.assert_allclose(vectors.toarray()[:, order], expected, atol=1e-6)
    np.testing.assert_allclose(weights.vectors([new]).toarray()[:, order], reference.transform([new]).toarray(), 1e-5)


def test_the_ngrams_in_the_most_texts_are_kept():
    texts = ["a a a a b", "b c", "c b d"]
    weights, vectors = NgramWeights.fit("words", 1, texts, 2)
    assert weights.ngrams == ["b", "c"]
    np.testing.assert_allclose(vectors.toarray(), weights.vectors(texts).toarray())


def test_vectors_do_not_depend_on_how_many_are_weighted_at_a_time(monkeypatch):
    texts = ["b a a", "", "c ab", "a", "bc b"]
    whole = NgramWeights.fit("characters", 2, texts, 100)[1].toarray()
    monkeypatch.setattr("deeplo.models.classification.tfidf_features._TEXTS_AT_A_TIME", 2)
    np.testing.assert_array_equal(NgramWeights.fit("characters", 2, texts, 100)[1].toarray(), whole)


def test_works_without_spaces():
    train = [("这个很好", "good"), ("他们真好", "good"), ("这个很差", "bad"), ("他们真差", "bad")]
    assert [each.label for each in predictions(train, ["天气好", "天气差"])] == ["good", "bad"]


def test_punctuation_counts_and_an_empty_text_is_no_error():
    found = predictions([("!!!", "loud"), ("...", "quiet"), ("", "quiet")], ["wow !!!", "..", ""])
    assert [each.label for each in found] == ["loud", "quiet", "quiet"]


def test_with_only_empty_texts_it_gives_the_class_shares():
    (found,) = predictions([("", "a"), ("", "b"), ("", "b")], ["word"])
    assert (found.label, found.confidence) == ("b", pytest.approx(2 / 3))


def test_needs_some_ngrams():
    with pytest.raises(InputError, match="both 0"):
        Tfidf(word_ngrams=0, char_ngrams=0)


def test_topics_carry_a_label_to_words_that_only_the_pool_has():
    train = TASK.corpus("train", [("soup", "food"), ("goal", "sport")]).examples
    pool = [TASK.example("", text) for text in ("soup bread", "bread soup soup", "goal match", "match goal goal")]
    model = Tfidf(topics=2, char_ngrams=0).fit(Data({"main": Target(TASK, train)}, pool), Context()).model
    guesses = list(model.predict([TASK.example("", word) for word in ("bread", "match")]))
    assert [(each.label, each.confidence > 0.8) for each in guesses] == [("food", True), ("sport", True)]
