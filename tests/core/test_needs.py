from deeplo import Offers, Refusal
from deeplo.core.learner import check_granting
from deeplo.core.needs import AUXILIARY, POOL, VECTORS, auxiliary_target, auxiliary_tasks
from deeplo.tasks import task_named

TASK = task_named("pos")


class Needy:
    def check(self, task, have):
        return next((Refusal("needs more", need) for need in (POOL, VECTORS) if need not in have), Offers())


class Insatiable:
    def check(self, task, have):
        return Refusal("needs more", POOL)


def test_needs_are_granted_until_a_learner_accepts_or_repeats_itself():
    assert check_granting(Needy(), TASK) == (Offers(), {POOL, VECTORS})
    assert check_granting(Needy(), TASK, frozenset({POOL})) == (Offers(), {VECTORS})
    assert check_granting(Insatiable(), TASK) == (Refusal("needs more", POOL), {POOL})


def test_auxiliary_targets_are_read_back_whatever_their_names():
    have = {POOL, auxiliary_target("a:b", "ner"), auxiliary_target("more", None)}
    assert auxiliary_tasks(have) == {"a:b": "ner", "more": ""}
    assert auxiliary_tasks({AUXILIARY}) == {AUXILIARY: ""}
