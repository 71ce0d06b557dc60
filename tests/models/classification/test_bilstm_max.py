import numpy as np

from deeplo import check_learner
from deeplo.core.examples import MAIN
from deeplo.core.learner import Context, Data, Target
from deeplo.core.vectors.table import Vectors
from deeplo.models.classification.bilstm_max import BilstmMax
from deeplo.tasks import task_named
from deeplo.training.settings import Schedule


def test_the_contract():
    check_learner(BilstmMax(hidden_size=4, schedule=Schedule(batch_size=32, max_epochs=1)), "classification")


def test_it_learns_word_order_and_reads_no_more_than_it_should():
    task, vectors = task_named("classification"), Vectors(["not", "good", "so"], 5 * np.eye(3, dtype=np.float32))
    orders = {"not good": "no", "good not": "yes"}
    train = [task.example("", "so " * (n % 3) + text, label) for n in range(8) for text, label in orders.items()]
    learner = BilstmMax(hidden_size=8, dropout=0, max_words=5, schedule=Schedule(learning_rate=0.05, max_epochs=15))
    model = learner.fit(Data({MAIN: Target(task, train)}, vectors=vectors), Context()).model
    texts = ("so so so not good", "so so so good not", "so so so not good good not good not", "")
    no, yes, long, _ = model.predict(task.example("", text) for text in texts)
    assert (no.label, yes.label) == ("no", "yes")
    assert np.allclose(long.probabilities, no.probabilities)
