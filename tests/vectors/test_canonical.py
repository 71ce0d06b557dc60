import numpy as np
import pytest
from scipy import linalg
from scipy.spatial.distance import pdist
from sklearn.metrics.pairwise import rbf_kernel

from deeplo import InputError
from deeplo.core.vectors.mixed import Kernel
from deeplo.core.vectors.table import Vectors
from deeplo.vectors.analysis import canonical
from deeplo.vectors.analysis.canonical import CanonicalCorrelation, gaussian_kernel

WORDS = [f"w{number}" for number in range(200)]


@pytest.fixture
def tables(monkeypatch):
    """Two noisy views of three factors. The second sees one of them only by its square."""
    monkeypatch.setattr(canonical, "WORDS_AT_A_TIME", 64)
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(len(WORDS), 3))
    x = factors @ rng.normal(size=(3, 6)) + rng.normal(size=(len(WORDS), 6)) / 4 + 2
    y = np.column_stack([factors[:, :2], factors[:, 2] ** 2]) @ rng.normal(size=(3, 5))
    y += rng.normal(size=y.shape) / 4
    return [Vectors(WORDS, rows.astype(np.float32)) for rows in (x, y)]


def variates(tables, kernels, regularization, dimension=3):
    views = CanonicalCorrelation(tables, kernels, WORDS).views(regularization, dimension)
    return [view.lookup(WORDS) for view in views]


def correlations(first, second):
    return np.array([np.corrcoef(a, b)[0, 1] for a, b in zip(first.T, second.T, strict=True)])


def identities(tables):
    return [Kernel.identity(table.dimension) for table in tables]


@pytest.mark.parametrize("regularization", [0, 0.01, 1])
def test_linear_cca_agrees_with_cca_zoo(tables, regularization):
    zoo = pytest.importorskip("cca_zoo.linear", exc_type=ImportError)  # 4.0.1 does not import under scikit-learn 1.10
    centred = [table.matrix - table.matrix.mean(axis=0, dtype=float) for table in tables]
    scaled = [rows / rows.var(axis=0, ddof=1).sum() ** 0.5 for rows in centred]
    theirs = zoo.RidgeCCA(3, shrinkage=regularization / (1 + regularization)).fit(scaled).transform(scaled)
    ours = variates(tables, identities(tables), regularization)
    for own, other in zip(ours, theirs, strict=True):
        assert np.abs(correlations(own, other)) == pytest.approx(1, abs=1e-6)
    assert correlations(*ours) == pytest.approx(correlations(*theirs), abs=1e-5)


@pytest.mark.parametrize("regularization", [0.001, 1])
def test_a_linear_kernel_gives_linear_cca(tables, regularization):
    dual = variates(tables, [Kernel(table.matrix.astype(float)) for table in tables], regularization)
    for own, primal in zip(dual, variates(tables, identities(tables), regularization), strict=True):
        assert np.allclose(own * np.sign(correlations(own, primal)), primal, atol=1e-4)


def test_gaussian_cca_solves_the_textbook_eigenproblem(tables):
    count, strength = len(WORDS), 0.01
    centring = np.eye(count) - 1 / count
    rows = [table.matrix.astype(float) for table in tables]
    x, y = (centring @ rbf_kernel(each, gamma=0.5 / np.median(pdist(each)) ** 2) @ centring for each in rows)
    blocks = [k @ k + strength * k.trace() * k + 1e-9 * np.eye(count) for k in (x, y)]
    duals = linalg.eigh(np.block([[0 * x, x @ y], [y @ x, 0 * y]]), linalg.block_diag(*blocks))[1][:, :-4:-1]
    ours = variates(tables, [gaussian_kernel(table, WORDS, count) for table in tables], strength)
    for own, expected in zip(ours, (x @ duals[:count], y @ duals[count:]), strict=True):
        assert np.abs(correlations(own, expected)) == pytest.approx(1, abs=1e-5)


def test_few_landmarks_come_close_and_find_what_linear_cca_cannot(tables):
    exact, low_rank = (variates(tables, [gaussian_kernel(t, WORDS, m) for t in tables], 0.001) for m in (200, 60))
    assert np.abs(correlations(exact[0], low_rank[0])).min() > 0.98
    assert correlations(*low_rank)[2] > 0.85 > 0.5 > correlations(*variates(tables, identities(tables), 0.001))[2]


def test_there_are_no_more_pairs_than_the_smaller_rank(tables):
    flat = [tables[0], Vectors(WORDS, np.tile(tables[1].matrix[:, :2], 4))]
    assert [rows.shape for rows in variates(flat, identities(flat), 0, dimension=50)] == [(200, 2)] * 2


def test_a_table_of_one_vector_is_explained(tables):
    same = [tables[0], Vectors(WORDS, np.ones((len(WORDS), 4), np.float32))]
    with pytest.raises(InputError, match="same vector"):
        variates(same, [gaussian_kernel(table, WORDS, 20) for table in same], 0.1)
