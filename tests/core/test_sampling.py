import random
from collections import Counter
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from deeplo.core.sampling import assign_folds, hold_out, split_groups, take_budget
from deeplo.core.spans import spans_of
from deeplo.corpora.generated.toy import Toy
from deeplo.tasks import task_named

POS, NER = task_named("pos"), task_named("ner")
SENTENCES = Toy(sentences=60).load(POS)["train"].examples
WITH_NAMES = Toy(sentences=60).load(NER)["train"].examples
SEEDS = st.integers(0, 1000)


class ByFirstWord(type(POS)):
    def stratum(self, example):
        return example.input[0]

    def cost(self, example):
        return 1


@given(st.integers(1, 300), SEEDS)
def test_a_budget_is_met_exactly_and_holds_every_smaller_one(budget, seed):
    taken, rest = take_budget(SENTENCES, POS, budget, random.Random(seed))
    larger, _ = take_budget(SENTENCES, POS, budget + 17, random.Random(seed))
    assert sum(len(example.input) for example in taken) == sum(len(example.label) for example in taken) == budget
    assert sorted(example.id for example in (*taken, *rest)) == sorted(example.id for example in SENTENCES)
    assert [example.id for example in taken] == [example.id for example in larger[: len(taken)]]


@given(st.integers(3, 300))
def test_a_budget_never_cuts_inside_a_span(budget):
    taken, _ = take_budget(WITH_NAMES, NER, budget, None)
    assert budget - 1 <= sum(len(example.input) for example in taken) <= budget  # the longest name has two words
    assert set(spans_of(taken[-1].label)) <= set(spans_of(WITH_NAMES[len(taken) - 1].label))


@given(SEEDS, st.integers(2, 7))
def test_duplicates_stay_on_one_side(seed, folds):
    examples = [*SENTENCES, *(replace(example, id=f"again {example.id}") for example in SENTENCES[:25])]
    kept, held = hold_out(examples, POS, 0.2, random.Random(seed))
    assert len(kept) + len(held) == len(examples)
    assert not {example.input for example in kept} & {example.input for example in held}
    assert abs(POS.counts(held)["tokens"] / POS.counts(examples)["tokens"] - 0.2) < 0.03
    assigned = assign_folds(examples, POS, folds, random.Random(seed))
    assert set(assigned) == set(range(folds))
    assert assigned[:25] == assigned[-25:]


def test_documents_are_split_whole_only_when_there_are_enough():
    def groups(sentences_each):
        return split_groups([replace(each, document=str(n // sentences_each)) for n, each in enumerate(SENTENCES)])

    assert len(set(groups(3))) == 20
    assert len(set(groups(30))) == 60


def test_a_sentence_that_recurs_in_another_document_goes_with_its_first():
    examples = [replace(each, document=str(n // 2)) for n, each in enumerate([*SENTENCES, SENTENCES[0]])]
    assert split_groups(examples)[-1] == "0"


@given(SEEDS)
def test_each_stratum_gets_its_share_and_a_lone_example_stays_in_training(seed):
    task = ByFirstWord()
    sizes = {"a": 50, "b": 10, "lone": 1}
    examples = [task.example(f"{first}{n}", [first, str(n)]) for first, size in sizes.items() for n in range(size)]
    held = Counter(example.input[0] for example in hold_out(examples, task, 0.2, random.Random(seed))[1])
    assert held == {"a": 10, "b": 2}
    assigned = assign_folds(examples, task, 5, random.Random(seed))
    assert set(Counter(assigned[:50]).values()) == {10}
    assert set(Counter(assigned[50:60]).values()) == {2}


def test_two_examples_give_one_to_each_side():
    assert [len(part) for part in hold_out(SENTENCES[:2], POS, 0.1, None)] == [1, 1]
