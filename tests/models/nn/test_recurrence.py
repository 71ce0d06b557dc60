from dataclasses import replace

import numpy as np
import pytest

from deeplo import Context, Data, InputError, Target, check_learner
from deeplo.config.build import typed
from deeplo.core.errors import Notice
from deeplo.core.records import Records
from deeplo.corpora.generated.long_memory import AdditionSequences
from deeplo.models.classification.bilstm_max import BilstmMax
from deeplo.models.language.lstm import Lstm
from deeplo.models.nn.recurrence import Recurrence
from deeplo.models.saving import load_model, save_model
from deeplo.models.tagging.char_bilstm import CharBilstm
from deeplo.models.tagging.highway_lstm import HighwayLstm
from deeplo.models.tagging.rnn import Rnn
from deeplo.models.tagging.rnn_inputs import numbers_of
from deeplo.models.tagging.window_bilstm import WindowBilstm
from deeplo.models.transduction.seq2seq import Seq2Seq
from deeplo.runner.fingerprint import libraries_of
from deeplo.tasks import task_named
from deeplo.training.settings import Schedule

BRIEF = Schedule(batch_size=64, max_epochs=1)
GRU = Recurrence(cell="gru", rank=2, weight_norm=True, dropout=0.1)
LEARNERS = {
    "char_bilstm": (CharBilstm(char_size=4, word_size=4, recurrence=GRU), "pos"),
    "window_bilstm": (WindowBilstm(dense_size=4, recurrence=Recurrence(rank=2)), "ner"),
    "highway_lstm": (HighwayLstm(head="softmax", recurrence=Recurrence(rank=2, tied=True)), "pos"),
    "bilstm_max": (BilstmMax(recurrence=GRU), "classification"),
    "seq2seq": (Seq2Seq(embedding_size=4, attention_size=4, beam=1, recurrence=GRU), "normalization"),
    "lstm": (Lstm(embedding_size=4, layers=2, recurrence=GRU), "language_modelling"),
    "rnn_tagging": (Rnn(recurrence=Recurrence(cell="unitary")), "pos"),
    "rnn_classification": (Rnn(recurrence=GRU), "classification"),
}


@pytest.mark.parametrize("name", LEARNERS)
def test_every_recurrent_model_takes_the_layers_and_keeps_the_contract(name, monkeypatch):
    monkeypatch.setattr("torch.nn.LSTM.__init__", None)
    monkeypatch.setattr("deeplo.models.tagging.window_bilstm_network.WindowLSTMs", None)
    learner, task = LEARNERS[name]
    check_learner(replace(learner, hidden_size=4, schedule=BRIEF), task)


def test_it_learns_to_add_and_reads_only_numbers_once_saved(tmp_path):
    task = task_named("addition")
    train, _, test = (corpus.examples for corpus in AdditionSequences(sequences=400, steps=6).load(task).values())
    schedule = Schedule(learning_rate=0.03, batch_size=40, max_epochs=15)
    learner = Rnn(hidden_size=12, recurrence=Recurrence(cell="gru", rank=2, carry_bias=1), schedule=schedule)
    save_model(learner.fit(Data({"main": Target(task, train)}), Context()).model, tmp_path / "model")
    model = load_model(tmp_path / "model")
    assert task.score(Records(task.records(test, list(model.predict(test)))))["squared_error"] < 0.02
    short = task.example("", "0.2;1 0.3;1")
    alone, padded = next(model.predict([short])), next(model.predict([short, *test]))
    assert float(alone.label) == pytest.approx(float(padded.label), abs=1e-4)
    with pytest.raises(InputError, match=r"line 7 .* each step as 0\.5;0\.5"):
        next(model.predict([replace(task.example("", "0.2 0.3"), line=7)]))


def test_what_counts_as_numbers():
    assert np.array_equal(numbers_of("1;0  -2e1;.5"), [[1, 0], [-20, 0.5]])
    for text in ("", "1 two", "1;2 3", "nan", "1e99", "1;", ("1", "2")):
        assert numbers_of(text) is None


def test_a_rank_that_saves_nothing_and_a_missing_numba_are_each_told_once(monkeypatch):
    def notices(rank):
        task = task_named("pos")
        data = Data({"main": Target(task, [task.example("", ["a"], ("X",))])})
        network = CharBilstm(hidden_size=8, recurrence=Recurrence(rank=rank)).network(data, "main", Context(), {})
        return [event.message for event in network.description() if isinstance(event, Notice)]

    assert notices(3) == []
    assert notices(4) == ["A rank of 4 saves no parameters with 8 units. Lower it."]
    monkeypatch.setattr("deeplo.models.nn.layers.passthrough.HAS_NUMBA", False)
    assert ["pip install numba" in message for message in notices(3)] == [True]


def test_numba_counts_among_a_runs_libraries_only_where_it_is_installed(monkeypatch):
    assert libraries_of(["deeplo.models.nn.recurrence.Recurrence"]) == ["numba"]
    monkeypatch.setattr("deeplo.runner.fingerprint.find_spec", lambda module: None)
    assert libraries_of(["deeplo.models.nn.recurrence.Recurrence"]) == []


def test_a_value_for_the_whole_block_is_pointed_to_its_keys():
    with pytest.raises(InputError, match=r"as in model\.recurrence\.cell="):
        typed("gru", "model.recurrence", Recurrence | None)
