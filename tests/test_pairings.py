"""Every task, model and strategy together: a refusal says why, and what is offered keeps the contract.

By default each model and each strategy is fitted at least once. ALL_PAIRINGS=1 fits all, which takes minutes.
"""

import functools
import os
from itertools import product

import pytest

from deeplo import Refusal, check_learner
from deeplo.config.build import instantiate, typed
from deeplo.config.compose import Configs
from deeplo.core.learner import check_granting
from deeplo.core.needs import GAZETTEER
from deeplo.corpora.generated.toy import Toy
from deeplo.resources.gazetteer import Gazetteer, MatchRules
from deeplo.tasks import task_named
from tiny_encoder import save_encoder

CONFIGS = Configs()
TASKS, MODELS, STRATEGIES = (CONFIGS.options(group) for group in ("task", "model", "strategy"))
SIZES = ("hidden", "embedding", "char", "word", "predicate", "dense", "attention", "projection")
TINY = {f"{name}_size": 4 for name in SIZES} | {
    "max_epochs": 1,
    "min_epochs": 1,
    "epochs": 1,
    "batch_size": 256,
    "max_iterations": 5,
    "rounds": 1,
    "tuning_rounds": 0,
    "query_size": 20,
    "beam": 1,
    "buckets": 1000,
    "ranking_words": 2,
}
COVERING = """
    addition rnn multitask
    classification bilstm_max noise_adaptation
    classification fasttext label_cleaning
    classification mean_vectors concatenate
    classification pretrained_contrastive supervised
    classification pretrained_english transfer
    classification tfidf main_eval
    classification tfidf_characters active
    classification tfidf_words co_training
    copying hmm self_training
    glossing glosser supervised
    glossing word_glosses self_training
    language_modelling icon_lstm fine_tuning
    language_modelling icon_lstm multitask
    language_modelling log_bilinear synchronous
    language_modelling lstm supervised
    language_modelling ngram supervised
    multilabel pretrained supervised
    multilabel tfidf active
    ner crf transfer
    ner gazetteer supervised
    ner window_bilstm multitask
    normalization identity self_training
    normalization lookup back_translation
    normalization rewrite supervised
    normalization seq2seq supervised
    pos char_bilstm noise_layer
    pos crf cca
    pos majority noisy_first
    pos pretrained adapt_encoder
    srl highway_lstm supervised
    translation img_d mixing
    translation img_e shuffled_images
    translation nmt supervised
    translation phrase_based self_training
    treebank parser supervised
    treebank pretrained supervised
"""


def tiny(node, **more):
    if not isinstance(node, dict):
        return node
    return {key: (TINY | more).get(key, tiny(value, **more)) for key, value in node.items()}


@functools.cache
def learner_of(model, strategy, encoder=None):
    config = tiny(CONFIGS.block("strategy", {"strategy": strategy, "model": model}), encoder=encoder)
    if model.startswith("tfidf"):  # its passes are few already, and it refuses the key for sets of labels
        config = tiny(config, max_epochs=None)
    if model == "pretrained_contrastive":
        config = tiny(config, contrastive_steps=1)
    return instantiate(typed(config, "strategy"), "strategy")


def answer(task, model, strategy):
    """What `deeplo list` goes by: the check, once it is given all that it asks for."""
    return check_granting(learner_of(model, strategy), task_named(task))[0]


def offered():
    return [pairing for pairing in product(TASKS, MODELS, STRATEGIES) if not isinstance(answer(*pairing), Refusal)]


def covering():
    return [tuple(line.split()) for line in COVERING.strip().splitlines()]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return str(save_encoder(tmp_path_factory.mktemp("encoder")))


def test_the_covering_pairings_leave_out_no_task_model_or_strategy():
    assert [set(names) for names in zip(*covering(), strict=True)] == [set(TASKS), set(MODELS), set(STRATEGIES)]


def test_every_refusal_gives_a_reason_that_follows_a_name_and_that_no_further_data_would_lift():
    for pairing in product(TASKS, MODELS, STRATEGIES):
        if isinstance(found := answer(*pairing), Refusal):
            assert found.reason.split()[0] in ("is", "needs", "does", "has", "chooses"), pairing
            assert len(found.reason.split()) > 1, pairing
            assert found.needs is None, pairing


@pytest.mark.parametrize(
    ("task", "model", "strategy"), offered() if os.environ.get("ALL_PAIRINGS") == "1" else covering()
)
def test_an_offered_pairing_keeps_the_contract(task, model, strategy, request):
    learner = learner_of(model, strategy, request.getfixturevalue("encoder") if "pretrained" in model else None)
    lists = Gazetteer({"trade" if task == "classification" else "PER": ["ko", "su"]}, (), MatchRules(case="any"))
    posed = Toy(icons="toy" if model == "icon_lstm" else None).task_for(task_named(task))
    check_learner(learner, posed, {GAZETTEER: lists} if model == "gazetteer" else None)
