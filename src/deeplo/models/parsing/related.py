"""Learning from related treebanks. Their stages are fitted once, kept in the cache, and serve as the priors."""

import random
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from filelock import FileLock

from deeplo.core.countdown import one_off
from deeplo.core.examples import Example
from deeplo.core.labels.treebank import BLANK, bundle_of, features_in
from deeplo.core.learner import Context
from deeplo.core.system.files import content_hash, hash_of
from deeplo.models.parsing.arc_features import word_order
from deeplo.models.parsing.fitting import Stages, fit_taggers, gold_sentences, having
from deeplo.models.parsing.inputs import Inputs
from deeplo.models.parsing.pipeline import Pipeline
from deeplo.models.parsing.sentences import Sentence, column
from deeplo.models.parsing.tree_training import TrainingTree, train_network
from deeplo.models.parsing.trees import TreeParser
from deeplo.models.saving import MANIFEST, load_model, save_model
from deeplo.training.seeding import reproducibly
from deeplo.training.settings import Schedule, TrainerSettings

_VERSIONS = 4
_WRONG_TAGS = 0.12
_LOST_FEATURES = 0.3
_RARE_FEATURE = 0.002  # of the words


def related_stages(
    treebanks: Mapping[str, Sequence[Example]],
    inputs: Inputs,
    schedule: Schedule,
    trainer: TrainerSettings,
    context: Context,
) -> Stages:
    """Return a tagger, a morphology and a parser of all the treebanks together. They do not depend on the seed."""
    content = [[(each.input, sorted(each.label.items())) for each in treebanks[name]] for name in sorted(treebanks)]
    code = [content_hash(path) for path in sorted(Path(__file__).parent.glob("*.py"))]
    frozen = inputs.encoder
    encoder = frozen and [frozen.checkpoint.revision, frozen.layer, asdict(frozen.usage)]
    key = hash_of([content, code, encoder, asdict(schedule), asdict(trainer)])[:32]
    (context.cache / "parsers").mkdir(parents=True, exist_ok=True)
    folder = context.cache / "parsers" / key
    with one_off(context.emit), FileLock(folder.with_suffix(".lock")):
        if not (folder / MANIFEST).exists():
            shutil.rmtree(folder, ignore_errors=True)
            with reproducibly(0, trainer.threads):
                stages = _fit(treebanks, Inputs(inputs.encoder), schedule, trainer, replace(context, seed=0))
            save_model(Pipeline(Inputs(), stages), folder)
    model = load_model(folder)
    assert isinstance(model, Pipeline)
    return model.stages


def _fit(
    treebanks: Mapping[str, Sequence[Example]],
    inputs: Inputs,
    schedule: Schedule,
    trainer: TrainerSettings,
    context: Context,
) -> dict[str, Any]:
    sentences: list[Sentence] = []
    trees: list[TrainingTree] = []
    rng = context.rng("mistakes")
    for examples in (treebanks[name] for name in sorted(treebanks) if treebanks[name]):
        own = gold_sentences(examples, inputs.centred_on(examples))
        order = word_order(own)
        trees += [
            TrainingTree([_mistagged(each, rng) for _ in range(_VERSIONS)], order) for each in having("tree", own)
        ]
        sentences += own
    stages, _ = fit_taggers(_simplified(sentences, has_encoder=inputs.encoder is not None), {})
    if trees:
        stages["tree"] = TreeParser.untrained(having("tree", sentences), with_subtypes=False)
        train_network(stages["tree"].network, trees, schedule, trainer, context)
    return stages


def _simplified(sentences: Sequence[Sentence], has_encoder: bool) -> list[Sentence]:
    """Leave out rare features. With an encoder, also leave out spellings, which mislead across languages."""
    counts = Counter(feature for bundle in column(sentences, "feats") for feature in features_in(bundle))
    fewest, kept = _RARE_FEATURE * sum(len(sentence.words) for sentence in sentences), []
    for sentence in sentences:
        if "feats" in sentence.layers:
            bundles = ([each for each in features_in(own) if counts[each] >= fewest] for own in sentence.layer("feats"))
            sentence = sentence.with_layer("feats", map(bundle_of, bundles))
        if has_encoder:
            surface = [
                {name: 1.0 for name in names if name.startswith(("bias", "shape"))} for names in sentence.surface
            ]
            sentence = replace(sentence, surface=surface)
        kept.append(sentence)
    return kept


def _mistagged(sentence: Sentence, rng: random.Random) -> Sentence:
    """Give some words another word's tag, and take some features away, as a tagger with few labels would."""
    others = [tag for tag in sentence.layer("tag") if tag != "PUNCT"]
    tags = (
        rng.choice(others) if tag != "PUNCT" and rng.random() < _WRONG_TAGS else tag for tag in sentence.layer("tag")
    )
    bundles = (BLANK if rng.random() < _LOST_FEATURES else bundle for bundle in sentence.layer("feats"))
    return sentence.with_layer("tag", tags).with_layer("feats", bundles)
