import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deeplo.models.language.kneser_ney import END, KneserNey

SYMBOLS = st.sampled_from(["a", "b", "the", 7, ("a", ""), ("a", ("b", 1))])
SEQUENCES = st.lists(st.lists(SYMBOLS, max_size=7), max_size=25)
ORDERS = st.integers(1, 4)


def slow_probability(sequences, order, history, symbol):
    """Chen and Goodman's definition, counted afresh from the sequences."""
    padded = [("<s>", *sequence, END) for sequence in sequences]
    vocabulary = {each for sequence in padded for each in sequence[1:]} | {END}

    def counts(length):
        found = {}
        for sequence in padded:
            for end in range(max(length, 2), len(sequence) + 1):
                found.setdefault(sequence[end - length : end], []).append(sequence[end - length - 1])
        return {g: len(before if length == order or g[0] == "<s>" else set(before)) for g, before in found.items()}

    probability = 1 / (len(vocabulary) + 1)
    history = ("<s>", *history)
    for length in range(1, min(order, len(history) + 1) + 1):
        level, context = counts(length), history[len(history) - length + 1 :]
        n = {k: list(level.values()).count(k) for k in (1, 2, 3, 4)}
        d = [k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3)] if all(n.values()) else [0]
        d = [0, *(d if min(d) > 0 else [0.75] * 3)]
        if after := {ngram[-1]: count for ngram, count in level.items() if ngram[:-1] == context}:
            count, taken = after.get(symbol, 0), sum(d[min(c, 3)] for c in after.values())
            probability = (count - d[min(count, 3)] + taken * probability) / sum(after.values())
    return probability


def distribution(model, history):
    state = model.start
    for symbol in history:
        state = model.step(state, symbol)[1]
    return {symbol: math.exp(model.step(state, symbol)[0]) for symbol in (*model.symbols, END, "never seen")}


@given(SEQUENCES, ORDERS, st.lists(SYMBOLS, max_size=5))
def test_it_follows_the_definition(sequences, order, sequence):
    steps = enumerate([*sequence, END])
    expected = sum(math.log(slow_probability(sequences, order, sequence[:n], symbol)) for n, symbol in steps)
    assert KneserNey.train(sequences, order).log_probability(sequence) == pytest.approx(expected)


@given(SEQUENCES, ORDERS, st.lists(SYMBOLS | st.just("new"), max_size=5))
def test_probabilities_sum_to_one(sequences, order, history):
    model = KneserNey.train(sequences, order)
    assert sum(distribution(model, history).values()) == pytest.approx(1)


def test_a_word_that_follows_only_one_other_is_unlikely_elsewhere():
    sentences = [["san", "francisco"]] * 9 + [[first, "glasses"] for first in ("my", "new", "your")]
    after_unknown = distribution(KneserNey.train(sentences, 2), ["reading"])
    assert after_unknown["glasses"] > after_unknown["francisco"]


@given(SEQUENCES, ORDERS, st.lists(SYMBOLS, max_size=3))
def test_a_saved_model_is_the_same(tmp_path, sequences, order, history):
    model = KneserNey.train(sequences, order)
    model.save(tmp_path / "model.json")
    assert distribution(KneserNey.load(tmp_path / "model.json"), history) == distribution(model, history)
