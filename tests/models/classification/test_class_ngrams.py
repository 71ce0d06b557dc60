from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from deeplo.models.classification import class_ngrams
from deeplo.models.classification.class_ngrams import ClassNgrams
from deeplo.models.language.kneser_ney import KneserNey


@given(
    corpora=st.lists(st.lists(st.text("abc", max_size=6), max_size=6), min_size=1, max_size=3),
    texts=st.lists(st.text("abcd", max_size=7), max_size=4),
    order=st.integers(1, 4),
    block=st.sampled_from([1, 7, 1000]),
)
def test_each_class_scores_as_its_own_model_would_with_the_whole_vocabulary(corpora, texts, order, block):
    vocabulary = set("".join(map("".join, corpora)))
    expected = np.zeros((len(texts), len(corpora)))
    for column, corpus in enumerate(corpora):
        own = KneserNey.train(corpus, order)
        widened = KneserNey(order, [*own.symbols, *vocabulary.difference(own.symbols)], own._counts)
        expected[:, column] = [widened.log_probability(text) for text in texts]
    with patch.object(class_ngrams, "_VALUES_AT_A_TIME", block):
        np.testing.assert_allclose(ClassNgrams(corpora, order).log_probabilities(texts), expected, rtol=1e-4)
