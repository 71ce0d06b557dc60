import json
from dataclasses import replace
from pathlib import Path
from typing import get_type_hints

import numpy as np
import pytest

from deeplo import InputError, check_learner
from deeplo.config.build import typed
from deeplo.core.events import Measure
from deeplo.core.examples import MAIN
from deeplo.core.learner import Context, Data, Target
from deeplo.core.vectors.loading import load_vectors
from deeplo.core.vectors.table import Vectors
from deeplo.models.classification.bilstm_max import BilstmMax
from deeplo.models.classification.mean_vectors import MeanVectors
from deeplo.models.classification.tfidf import Tfidf
from deeplo.models.tagging.crf.learner import Crf
from deeplo.strategies.vectors.adapted_vectors import ADAPTED
from deeplo.strategies.vectors.cca import Cca
from deeplo.strategies.vectors.concatenate import Concatenate
from deeplo.tasks import task_named
from deeplo.training.settings import Schedule
from deeplo.vectors.learnt.lsa import Lsa
from deeplo.vectors.learnt.word2vec import Word2Vec

TASK = task_named("classification")
WORDS = [f"w{number}" for number in range(60)]
LINEAR = MeanVectors(regularization=1.0)
NETWORK = BilstmMax(hidden_size=4, schedule=Schedule(batch_size=32, max_epochs=1))


class Given:
    """A source of domain vectors."""

    def __init__(self, table):
        self.vectors = lambda data, context: table


def two_tables(seed=0):
    """Both know w0 to w57; w58 is the domain's alone, w59 is in neither, and `twin` is generic alone, with w0's row."""
    rng = np.random.default_rng(seed)
    generic = rng.normal(size=(59, 6)).astype(np.float32)
    domain = (generic @ rng.normal(size=(6, 5)) + rng.normal(size=(59, 5))).astype(np.float32)
    return Vectors(WORDS[:59], domain), Vectors([*WORDS[:58], "twin"], np.vstack([generic[:58], generic[:1]]))


def adapted(strategy, label=lambda words: "ab"[words[0] < "w3"], tables=None, **settings):
    domain, generic = tables or two_tables()
    texts = [list(np.random.default_rng(n).choice(WORDS, 3)) for n in range(200)]
    examples = [TASK.example(str(n), words, label(words)) for n, words in enumerate(texts)]
    events = []
    data = Data({MAIN: Target(TASK, examples)}, vectors=generic)
    fit = strategy(inner=LINEAR, domain=Given(domain), **settings).fit(data, Context(emit=events.append))
    return fit.artifacts[ADAPTED], {event.name: event.value for event in events if isinstance(event, Measure)}


@pytest.mark.parametrize(
    ("learner", "task"),
    [
        (Cca(inner=LINEAR, domain=Lsa(dimension=8)), "classification"),
        (Cca(inner=Crf(max_iterations=5), domain=Word2Vec(dimension=8), kernel="linear", alpha="variance"), "ner"),
        (Concatenate(inner=NETWORK, domain=Lsa(dimension=8), dimension=(4, 12)), "classification"),
    ],
    ids=["kernel", "linear", "concatenate"],
)
def test_the_contract(learner, task):
    check_learner(learner, task)


@pytest.mark.parametrize("kernel", ["gaussian", "linear"])
def test_a_word_gets_the_blend_of_the_projections_that_it_has(kernel, tmp_path):
    table, _ = adapted(Cca, kernel=kernel, dimension=3, regularization=0.01, alpha=0.25, landmarks=30)
    words = ["w0", "W0", "twin", "w58", "w59", "unheard"]
    domain, generic = (view.lookup(words) for view in table.views)
    expected = [*[0.25 * domain[0] + 0.75 * generic[0]] * 2, generic[0], domain[3], np.zeros(3), np.zeros(3)]
    table.save(tmp_path / "table")
    for each in (table, load_vectors(tmp_path / "table")):
        assert np.allclose(each.lookup(words), expected, atol=1e-5)
        assert [each.covers(word) for word in words] == list(np.any(expected, axis=1)) == [True] * 4 + [False] * 2
    changed = table.with_rows(["unheard"], np.ones((1, 3), np.float32))
    assert np.allclose(changed.lookup(words), [*expected[:5], np.ones(3)], atol=1e-5)


def test_concatenation_is_the_two_rows_and_its_svd_their_best_approximation():
    domain, generic = two_tables()
    joined = np.hstack([0.25 * domain.lookup(WORDS), 0.75 * generic.lookup(WORDS)])
    left, values, _ = np.linalg.svd(joined, full_matrices=False)
    for dimension, expected in ((None, joined), (4, left[:, :4] * values[:4])):
        found = adapted(Concatenate, alpha=0.25, dimension=dimension)[0].lookup([word.upper() for word in WORDS])
        found, expected = (np.abs(each) / np.linalg.norm(each) for each in (found, expected))
        assert np.allclose(found, expected, atol=1e-5)


def test_the_labels_choose_the_settings():
    tables = two_tables()[0], two_tables(seed=1)[1]
    for table, alpha in zip(tables, (1, 0), strict=True):
        _, chosen = adapted(
            Concatenate,
            lambda words, table=table: str(table.lookup(words).sum() > 0),
            tables,
            alpha=(0.0, 1.0),
            dimension=(1, 100),
        )
        assert (chosen["alpha"], chosen["dimension"]) == (alpha, table.dimension)


def test_a_network_that_trains_on_keeps_its_table():
    examples = [TASK.example(str(n), WORDS[n : n + 3], "ab"[n % 2]) for n in range(50)]
    data = Data({MAIN: Target(TASK, examples)}, vectors=two_tables()[1])
    for inner, keeps in ((NETWORK, True), (LINEAR, False)):
        learner = Cca(inner=inner, domain=Lsa(dimension=4))
        first = learner.fit(data.with_train(examples[:20]), Context())
        assert (learner.fit(data, Context(), first).artifacts[ADAPTED] is first.artifacts[ADAPTED]) == keeps


def test_a_table_that_has_little_but_the_punctuation_gets_a_warning():
    examples = [TASK.example(str(n), [*WORDS[n : n + 3], *"123,.!"[n % 3 :]], "ab"[n % 2]) for n in range(20)]
    for known, warns in ((WORDS, False), (WORDS[:5], True)):
        words, events = [*known, *"123,.!"], []
        generic = Vectors(words, np.random.default_rng(0).normal(size=(len(words), 4)).astype(np.float32))
        data = Data({MAIN: Target(TASK, examples)}, vectors=generic)
        Cca(inner=LINEAR, domain=Lsa(dimension=4)).fit(data, Context(emit=events.append))
        assert any("fits the language" in str(event) for event in events) == warns


def test_what_cannot_work_is_explained():
    learner, have = Cca(inner=LINEAR, domain=Lsa()), frozenset({"vectors"})
    assert learner.check(TASK, frozenset()).needs == "vectors"
    assert "reads word vectors" in replace(learner, inner=Tfidf()).check(TASK, have).reason
    with pytest.raises(InputError, match="fits the language"):
        adapted(Cca, tables=(two_tables()[0], Vectors(["猫"], np.ones((1, 4), np.float32))))
    for wrong in ({"alpha": 1.5}, {"dimension": ()}, {"dimension": (0, 5)}, {"regularization": -1.0}):
        with pytest.raises(InputError, match=next(iter(wrong))):
            replace(learner, **wrong)
    with pytest.raises(InputError, match="alpha must be a number or variance"):
        typed("half", "alpha", get_type_hints(Cca)["alpha"])


def test_it_tags_names_and_exports_a_table_that_gives_the_same_tagger(deeplo):
    common = ("task=ner", "dataset=toy", "dataset.sentences=60", "model=crf", "--json")
    (run,) = deeplo(*common, "embeddings=word2vec", "embeddings.dimension=8", "strategy=cca").runs
    (exported,) = Path(run["path"]).rglob("vectors.txt")
    (again,) = deeplo(*common, "embeddings=file", f"embeddings.path={exported}").runs
    assert run["metrics"]["test"]["f1"] > 0.7
    assert again["metrics"]["test"]["f1"] == pytest.approx(run["metrics"]["test"]["f1"], abs=0.01)


def test_only_a_transductive_run_lets_the_vectors_read_the_scored_texts(deeplo, write):
    rows = "".join(f"good day own{n}\tyes\nbad day other{n}\tno\n" for n in range(10))
    common = ("task=classification", f"dataset.train={write('few.tsv', rows)}", "dataset.folds=2", "embeddings=svd")
    ran = deeplo("-m", *common, "model=mean_vectors", "strategy=cca", "dataset.transductive=false,true", "--json")
    events = (json.loads((Path(run["path"]) / "diagnostics.json").read_text()) for run in ran.runs)
    assert [[e["value"] for e in each if e.get("name") == "shared words"] for each in events] == [[13, 13], [23, 23]]
