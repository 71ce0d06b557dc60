"""The classes that a saved model may name. A stored file names a kind, never something to import."""

import importlib.metadata
import pkgutil
from typing import TypeVar

from deeplo.data.errors import InputError
from deeplo.data.learner import Model

ENTRY_POINT_GROUP = "deeplo.models"

BUILT_IN = {
    "bilstm_max": "deeplo.models.networks.max_pooler:MaxPooler",
    "calibrated": "deeplo.models.calibration:Calibrated",
    "char_bilstm": "deeplo.models.networks.hierarchical_tagger:HierarchicalTagger",
    "character_decoder": "deeplo.models.networks.character_decoder:CharacterDecoder",
    "crf": "deeplo.models.crf:CrfModel",
    "ensemble": "deeplo.models.ensemble:Ensemble",
    "fasttext": "deeplo.models.networks.ngram_bag:NgramBag",
    "highway_lstm": "deeplo.models.networks.highway_tagger:HighwayTagger",
    "gazetteer": "deeplo.models.gazetteer:GazetteerModel",
    "hmm": "deeplo.models.hmm:HmmModel",
    "icon_lstm": "deeplo.models.networks.icon_predictor:IconPredictor",
    "identity": "deeplo.models.identity:IdentityModel",
    "log_bilinear": "deeplo.models.networks.log_bilinear_predictor:LogBilinearPredictor",
    "lookup": "deeplo.models.lookup:LookupModel",
    "lstm": "deeplo.models.networks.recurrent_predictor:RecurrentPredictor",
    "majority": "deeplo.models.majority:MajorityModel",
    "mean_vectors": "deeplo.models.mean_vectors:MeanVectorsModel",
    "multitask": "deeplo.models.by_target:ByTarget",
    "ngram": "deeplo.models.ngram_model:NgramModel",
    "nmt": "deeplo.models.networks.translator:Translator",
    "phrase_based": "deeplo.models.phrase_based:PhraseModel",
    "pretrained": "deeplo.models.networks.pretrained_labeller:PretrainedLabeller",
    "rewrite": "deeplo.models.rewrite:RewriteModel",
    "rnn": "deeplo.models.networks.plain_rnn:RnnLabeller",
    "rnn_regressor": "deeplo.models.networks.plain_rnn:RnnRegressor",
    "seq2seq": "deeplo.models.networks.encoder_decoder:EncoderDecoder",
    "stacked": "deeplo.models.stacked:Stacked",
    "tfidf": "deeplo.models.tfidf:TfidfModel",
    "window_bilstm": "deeplo.models.networks.window_tagger:WindowTagger",
}
_registered: dict[str, type[Model]] = {}

M = TypeVar("M", bound=Model)


def register(model_class: type[M]) -> type[M]:
    """A class decorator that lets saved models of the class's `kind` be loaded."""
    if model_class.kind in BUILT_IN:
        raise ValueError(f"{model_class.kind!r} is a built-in kind of model; choose another name")
    _registered[model_class.kind] = model_class
    return model_class


def class_of(kind: str) -> type[Model]:
    if kind in BUILT_IN:
        return pkgutil.resolve_name(BUILT_IN[kind])
    if kind in _registered:
        return _registered[kind]
    for entry_point in importlib.metadata.entry_points(group=ENTRY_POINT_GROUP, name=kind):
        return entry_point.load()
    raise InputError(
        f"The model is of kind {kind!r}, which is not built in. Name the Python file or module that registers it "
        "with plugins=, or install the package that provides it."
    )
