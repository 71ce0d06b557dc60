from dataclasses import asdict, replace

import numpy as np
import pytest

import deeplo
from deeplo import Context, Data, Target, check_learner
from deeplo.core.errors import Notice
from deeplo.core.records import Records
from deeplo.core.vectors.table import Vectors
from deeplo.corpora.generated.toy import Toy
from deeplo.models.language.icon_lstm import IconLstm
from deeplo.resources.icon_vectors import icon_vectors
from deeplo.resources.icons import Icon
from deeplo.tasks.language_modelling.icons import IconModelling
from deeplo.tasks.language_modelling.task import LanguageModelling
from deeplo.training.settings import Schedule

KINDS, MEMBERS, SEEN = 20, 8, 5
MODEL = IconLstm(hidden_size=24, dropout=0, schedule=Schedule(batch_size=25, learning_rate=0.03, max_epochs=20))


@pytest.fixture(scope="module")
def world():
    """Each verb takes the nouns of one kind, whose vectors lie together. Training has the first few of each."""
    rng = np.random.default_rng(0)
    verbs, nouns = [f"v{k}" for k in range(KINDS)], [f"n{k}x{m}" for k in range(KINDS) for m in range(MEMBERS)]
    centres = rng.normal(size=(2 * KINDS, 12))
    matrix = np.concatenate(
        [centres[:KINDS], centres[KINDS:].repeat(MEMBERS, 0) + rng.normal(0, 0.2, (len(nouns), 12))]
    )
    task = IconModelling(icons=tuple(Icon(word, word) for word in (*verbs, *nouns, "wordless") if word != "n3x7"))
    train, test = (
        [task.example("", f"v{k} n{k}x{m}", "") for k in range(KINDS) for m in members]
        for members in (range(SEEN), range(SEEN, MEMBERS - 1))
    )
    data, events = Data({"main": Target(task, train)}, vectors=Vectors([*verbs, *nouns], matrix)), []
    return data, test, MODEL.fit(data, Context(emit=events.append)).model, events


def unseen_accuracy(data, test, model):
    task = data.main.task
    return task.score(Records(task.records(test, list(model.predict(test)), data.main.train)))["unseen_accuracy_at_10"]


def test_an_icons_vector_is_the_mean_of_its_known_terms():
    words = Vectors(["hot", "dog", "sausage"], np.array([[4.0, 0], [0, 4], [8, 8]]))
    icons = Icon("1", "hot dog (sausage)", ("wiener", "Sausage", "dog xyz")), Icon("2", "xyz"), Icon("3", "?")
    found = icon_vectors(icons, words)
    assert list(found) == [icons[0].item]
    assert found[icons[0].item] == pytest.approx([(2 + 8 + 0) / 3, (2 + 8 + 4) / 3])


def test_unseen_icons_are_suggested_through_their_vectors_and_only_so(world):
    data, test, model, _ = world
    assert unseen_accuracy(data, test, model) > 0.8  # chance is 10 in 180
    closed = replace(MODEL, unseen_weight=0, schedule=replace(MODEL.schedule, max_epochs=1))
    assert unseen_accuracy(data, test, closed.fit(data, Context()).model) == 0


def test_an_icon_without_a_known_term_is_said_and_may_stand_in_a_prefix(world):
    data, _, model, events = world
    (notice,) = [event for event in events if isinstance(event, Notice)]
    assert "1 of 180 icons have no vector" in notice.message
    assert "'wordless'" in notice.message
    (made,) = data.main.task.labelled_by(model.predict, [data.main.task.example("", "wordless")])
    assert (made.unknown, len(made.candidates)) == ((), 10)


def test_an_icon_added_to_a_saved_model_is_suggested(world, tmp_path, write):
    data, _, model, _ = world
    deeplo.save_model(model, tmp_path / "model", task="language_modelling", task_settings=asdict(data.main.task))
    more = write("more.csv", "id,name,synonyms\nnew,novelty,n3x7\nv1,v1,\nodd,xyz,\n")
    before, after = (deeplo.load(tmp_path, icons=icons).predict(["v3", "v4"]) for icons in (None, more))
    assert ["new" in [each.id for each in made.candidates] for made in (*before, *after)] == [False, False, True, False]
    assert "never be suggested: 'xyz'." in deeplo.load(tmp_path, icons=more).notices[0].message


def test_it_keeps_the_contract():
    tiny = IconLstm(hidden_size=4, schedule=Schedule(max_epochs=1))
    check_learner(tiny, Toy(icons="toy").task_for(LanguageModelling()))
    assert tiny.check(LanguageModelling(), frozenset({"vectors"})).needs == "icons"
