"""The classes that a saved model may name. A stored file names a kind, never something to import."""

import importlib.metadata
import pkgutil
from typing import TypeVar

from deeplo.core.errors import InputError
from deeplo.core.model import Model
from deeplo.core.system.plugins import import_plugins

ENTRY_POINT_GROUP = "deeplo.models"

BUILT_IN = {
    "bilstm_max": "deeplo.models.classification.bilstm_max_network:BilstmMaxNetwork",
    "calibrated": "deeplo.models.calibration:Calibrated",
    "char_bilstm": "deeplo.models.tagging.char_bilstm_network:CharBilstmNetwork",
    "character_decoder": "deeplo.models.tagging.char_bilstm_decoder:CharacterDecoder",
    "crf": "deeplo.models.tagging.crf:CrfModel",
    "ensemble": "deeplo.models.ensemble:Ensemble",
    "fasttext": "deeplo.models.classification.fasttext_network:FastTextNetwork",
    "highway_lstm": "deeplo.models.tagging.highway_lstm_network:HighwayLstmNetwork",
    "gazetteer": "deeplo.models.baselines.gazetteer:GazetteerModel",
    "hmm": "deeplo.models.tagging.hmm:HmmModel",
    "icon_lstm": "deeplo.models.language.icon_lstm_network:IconLstmNetwork",
    "identity": "deeplo.models.baselines.identity:IdentityModel",
    "log_bilinear": "deeplo.models.language.log_bilinear_network:LogBilinearNetwork",
    "lookup": "deeplo.models.baselines.lookup:LookupModel",
    "lstm": "deeplo.models.language.lstm_network:LstmNetwork",
    "majority": "deeplo.models.baselines.majority:MajorityModel",
    "mean_vectors": "deeplo.models.classification.mean_vectors:MeanVectorsModel",
    "multitask": "deeplo.models.by_target:ByTarget",
    "ngram": "deeplo.models.language.ngram:NgramModel",
    "nmt": "deeplo.models.translation.nmt_network:NmtNetwork",
    "phrase_based": "deeplo.models.translation.phrase_based:PhraseModel",
    "pretrained": "deeplo.models.pretrained.pretrained_network:PretrainedNetwork",
    "rewrite": "deeplo.models.transduction.rewrite:RewriteModel",
    "rnn": "deeplo.models.tagging.rnn_network:RnnNetwork",
    "rnn_regressor": "deeplo.models.tagging.rnn_network:RnnRegressionNetwork",
    "seq2seq": "deeplo.models.transduction.seq2seq_network:Seq2SeqNetwork",
    "stacked": "deeplo.models.tagging.stacked:Stacked",
    "tfidf": "deeplo.models.classification.tfidf:TfidfModel",
    "window_bilstm": "deeplo.models.tagging.window_bilstm_network:WindowBilstmNetwork",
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
    if kind not in _registered:
        import_plugins()
    if kind in _registered:
        return _registered[kind]
    for entry_point in importlib.metadata.entry_points(group=ENTRY_POINT_GROUP, name=kind):
        return entry_point.load()
    raise InputError(
        f"The model is of kind {kind!r}, which is not built in. Name the Python file or module that registers it "
        "with plugins=, or install the package that provides it."
    )
