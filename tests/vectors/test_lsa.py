import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from deeplo.core.examples import MAIN
from deeplo.core.learner import Context, Data, Target
from deeplo.tasks import task_named
from deeplo.vectors.learnt.lsa import Lsa

TEXTS = ["ship boat ocean", "Boat ocean ocean voyage", "ship voyage", "wood tree", "tree leaf wood ship", "leaf tree"]


def test_cosines_are_those_of_a_dense_svd_of_the_distinct_texts():
    task = task_named("classification")
    examples = [task.example("", text) for text in (*TEXTS, TEXTS[0])]
    table = Lsa(dimension=3).vectors(Data({MAIN: Target(task, examples[:2])}, examples[2:]), Context())
    tfidf = TfidfVectorizer(sublinear_tf=True)
    left, values, _ = np.linalg.svd(tfidf.fit_transform(TEXTS).toarray().T, full_matrices=False)
    expected = left[:, :3] * values[:3]
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    found = table.lookup(tfidf.get_feature_names_out()) / table.typical_length
    assert np.allclose(found @ found.T, expected @ expected.T, atol=1e-4)


def test_a_text_without_line_breaks_is_not_one_document():
    task = task_named("classification")
    text = task.example("", "ship boat " * 100 + "wood tree " * 100)
    ship, boat, wood = (
        Lsa(dimension=2).vectors(Data({MAIN: Target(task, [text])}), Context()).lookup(["ship", "boat", "wood"])
    )
    assert np.allclose(ship, boat, atol=1e-4)
    assert abs(ship @ wood) < 1e-3
