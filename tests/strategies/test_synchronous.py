import functools
import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.stats import ortho_group

from deeplo import Context, Data, InputError, Target, check_learner
from deeplo.core.events import Measure
from deeplo.corpora.generated.toy import Toy
from deeplo.corpora.language_modelling.twins import Twins
from deeplo.datasets.resources.auxiliary import load_auxiliaries
from deeplo.datasets.resources.dictionaries import read_word_pairs
from deeplo.models.language.log_bilinear import LogBilinear
from deeplo.models.language.lstm import Lstm
from deeplo.strategies.vectors.correspondence import Correspondence
from deeplo.strategies.vectors.synchronous import Synchronous
from deeplo.strategies.vectors.synchronous_objective import SynchronousLikelihood, easiest_first
from deeplo.tasks.language_modelling.task import LanguageModelling
from deeplo.training.settings import Schedule, TrainerSettings
from deeplo.vectors.analysis.twins import rotated_onto, twin_measures

TASK = LanguageModelling()
MODEL = LogBilinear(
    embedding_size=6, window=2, schedule=Schedule(), trainer=TrainerSettings(max_epochs=3, learning_rate=0.03)
)
TWINS = Twins(text=Toy(sentences=400), words=60, overlap=0.1)
MAIN = Target(TASK, TWINS.load(TASK)["train"].examples)
SECOND = load_auxiliaries(TWINS, TASK)["second"].target(MAIN, frozenset())
DATA = Data(
    {"main": MAIN, "second": SECOND}, resources={"test_dictionary": TWINS.built_in_resources()["test_dictionary"]()}
)


@functools.cache
def fitted(tests=True, **settings):
    events = []
    fit = Synchronous(model=MODEL, **settings).fit(
        DATA if tests else replace(DATA, resources={}), Context(0, events.append)
    )
    return fit, {event.name: event.value for event in events if isinstance(event, Measure)}


def test_it_keeps_the_contract():
    check_learner(Synchronous(model=replace(MODEL, trainer=TrainerSettings(max_epochs=1))), TASK)


def test_twins_halves_share_only_the_commonest_words():
    first, second = ({word for example in side.train for word in example.input} for side in (MAIN, SECOND))
    assert len(first & second - {"<unk>"}) == 6
    assert all(word.endswith("_1") for word in first - second)
    assert all(word.endswith("_2") for word in second - first)
    assert len(MAIN.train) + len(SECOND.train) == 400
    assert not {each.id for each in MAIN.train} & {each.id.removeprefix("second:") for each in SECOND.train}


@pytest.mark.parametrize("tied", [True, False])
def test_the_loss_follows_equation_1_and_the_constraints_hold(tied):
    torch.manual_seed(0)
    networks = {
        name: MODEL.network(Data({"main": target}), "main", Context(), {}) for name, target in DATA.targets.items()
    }
    pivots = torch.tensor([[0, 0], [2, 3], [4, 2]])
    texts = {name: target.train[:3] for name, target in DATA.targets.items()}
    settings = {"alpha": 0 if tied else 2, "beta": 3, "curriculum": False, "batch_size": 3}
    objective = SynchronousLikelihood(texts=texts, pivots=pivots, tied=tied, watch=lambda *_: None, **settings)
    (step,) = objective.batches(networks, 0, random.Random(0))
    terms = objective.loss(networks, step)

    first, second = networks.values()
    likelihood = sum(each.loss(each.collate(texts[name])) for name, each in networks.items()) / 2
    histories = (each.table[step[name]["windows"][:, :-1]] for name, each in networks.items())
    gaps = [torch.dist(first.expected(x), second.expected(x)) / len(x) ** 0.5 for x in histories]
    apart = sum(torch.dist(first.table[own], second.table[other]) ** 2 for own, other in pivots) / 3
    wanted = likelihood + 2 * apart + 3 * sum(gaps) / 2
    assert sum(terms.values()).item() == pytest.approx(wanted.item(), rel=1e-5)
    assert (apart == 0) == tied
    assert torch.cat([first.table, second.table]).norm(dim=1).mean().item() == pytest.approx(1)
    if tied:  # one vector gets the gradients of both texts
        shared = torch.autograd.grad(terms["likelihood"], first.table)[0][4]
        separate = torch.autograd.grad(likelihood, [first.table, second.table])
        assert torch.allclose(shared, separate[0][4] + separate[1][2], atol=1e-6)


def test_the_curriculum_puts_pivots_first_and_then_frequent_words():
    ordered = [[2, 3], [2, 4], [2, 6], [4, 4], [5, 4], [5, 6], [1, 0], [1, 0], [1, 0], [1, 0]]  # 0 and 1 are marks
    assert easiest_first(torch.tensor(ordered[::-1]), torch.tensor([0, 1, 2, 3])).tolist() == ordered


def test_a_short_second_text_is_repeated_and_takes_no_steps_from_the_first():
    networks = dict.fromkeys(DATA.targets, MODEL.network(DATA, "main", Context(), {}))
    settings = {"tied": False, "alpha": 0, "beta": 0, "curriculum": False, "batch_size": 2, "watch": lambda *_: None}
    texts = {"main": MAIN.train[:40], "second": MAIN.train[:1]}
    objective = SynchronousLikelihood(texts=texts, pivots=torch.tensor([[0, 0]]), **settings)
    sizes = [len(step["second"]["windows"]) for step in objective.batches(networks, 0, random.Random(0))]
    assert sizes == [2 * (len(MAIN.train[0].input) + 1)] * 20


def test_twins_converge_and_beta_brings_them_closer():
    free, bound = fitted(beta=0)[1], fitted(beta=1)[1]
    assert bound["change in twin distance"] < -0.3
    assert bound["twin distance"] < min(free["twin distance"], bound["random distance"])


def test_the_test_dictionary_changes_nothing():
    assert torch.equal(fitted(beta=1)[0].model.table, fitted(tests=False, beta=1)[0].model.table)


def test_procrustes_undoes_a_rotation():
    first, order = np.random.default_rng(0).normal(size=(30, 5)), np.arange(30)[::-1]
    second = (first @ ortho_group.rvs(5, random_state=0))[order]
    pairs = np.stack([np.arange(30), order], axis=1)
    assert np.allclose(rotated_onto(first, second, pairs[:8])[order], first)


def test_the_measures_equal_sums_over_pairs():
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=(4, 9)), rng.normal(size=(4, 9))
    second[3] = 2 * first[1]
    twins, shares = np.array([[1, 3], [2, 0]]), np.array([0.75, 0.25])
    squares = np.array([[((first[i] - second[j]) ** 2).sum() for j in (3, 0)] for i in (1, 2)])
    second[1] = first[2]  # no twin, but nearer than the twin
    assert twin_measures(first, second, twins, np.array([3, 1])) == pytest.approx(
        {
            "twin distance": (shares @ squares.diagonal()) ** 0.5,
            "random distance": (shares @ squares @ shares) ** 0.5,
            "twin is nearest": 0.5,
        }
    )


def test_a_dictionary_gives_each_word_one_match_and_a_reversed_one_is_refused():
    (a, b), (c, d) = DATA.resources["test_dictionary"][:2]
    data = replace(DATA, resources={"dictionary": [(a, b), (a, d), (c, b), (c, "absent"), (c, d)]})
    first, second = (["<unk>", *TASK.vocabulary(side.train)] for side in (MAIN, SECOND))
    events = []
    pivots = Correspondence(data, None, False, Context(0, events.append)).pivots[2:]
    assert events[0].message.startswith("2 of the dictionary's 5 pairs")
    assert {(first[own], second[other]) for own, other in pivots} == {(a, b), (c, d)}
    with pytest.raises(InputError, match="order of the columns"):
        Correspondence(replace(DATA, resources={"dictionary": [(b, a)]}), None, False, Context())


def test_what_cannot_work_is_refused():
    assert "dataset.auxiliary" in Synchronous(model=MODEL).check(TASK, frozenset()).reason
    assert "log_bilinear" in Synchronous(model=Lstm()).check(TASK, frozenset({"auxiliary:a:"})).reason
    assert "one auxiliary" in Synchronous(model=MODEL).check(TASK, frozenset({"auxiliary:a:pos"})).reason


def test_two_files_and_a_dictionary_give_two_tables_that_share_their_pivots(deeplo, write):
    english = write("en.txt", "".join(f"the cat sat {n}\nthe dog ran {n}\n" for n in range(6)))
    french = write("fr.txt", "le chat dort\nle chien court\n" * 3)
    files = {"train": english, "auxiliary": french, "dictionary": write("pairs.txt", "the le\ncat chat\n")}
    given = (f"dataset.{key}={path}" for key, path in files.items())
    choices = ("task=language_modelling", "model=log_bilinear", "strategy=synchronous", "trainer.max_epochs=2")
    folder = english.parent / deeplo(*choices, *given, "--json").runs[0]["path"]
    own, other = (
        dict(line.split(" ", 1) for line in next(folder.rglob(name)).read_text().splitlines())
        for name in ("vectors.txt", "auxiliary_vectors.txt")
    )
    assert own["cat"] == other["chat"]
    assert own["dog"] != other["chien"]


@pytest.mark.parametrize("content", ["", "cat\ndog\n"], ids=["empty", "one column"])
def test_a_file_without_pairs_is_no_dictionary(write, content):
    with pytest.raises(InputError, match="a word and its match"):
        read_word_pairs(write("pairs.txt", content))
