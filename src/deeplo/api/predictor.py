"""Using a saved model."""

import importlib
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from deeplo.api.more_icons import icon_task
from deeplo.api.tool_predictions import annotate_for_tool
from deeplo.core.errors import InputError, Notice, require
from deeplo.core.examples import Example, Prediction
from deeplo.core.model import Model
from deeplo.core.read_options import ReadOptions, Tokenize
from deeplo.core.system.device import Device, loading_onto
from deeplo.core.system.files import content_hash, read_json, require_exists
from deeplo.core.system.overwriting import holds_no_work, note_prediction, require_writable, work_in_the_way
from deeplo.core.task import Annotated, Predict, Task
from deeplo.formats.sentences.conllu import COLUMNS
from deeplo.formats.sentences.running_text import split_words
from deeplo.formats.tables.row import NoSuchColumnError
from deeplo.models.calibration import Calibrated, Calibration
from deeplo.models.saving import CALIBRATION, MANIFEST, load_model, read_manifest
from deeplo.tasks import task_named
from deeplo.tasks.prediction_inputs import other_text_column, require_column, texts_of

AnyPath = str | os.PathLike[str]
_FACTS = ("text_column", "label_column", "train_format", "tokenize", "data")


@dataclass(frozen=True)
class Predictor:
    """A model with its task. The columns, `train_format` and `tokenize` say how its training file was read.

    `data` has the hashes of the files that its run read. `notices` are the warnings from loading it.
    """

    task: Task
    model: Model
    text_column: int | str | None = None
    label_column: int | str | None = None
    tokenize: Tokenize = "auto"
    data: Sequence[str] = ()
    notices: Sequence[Notice] = ()
    train_format: str | None = None
    calibration: Calibration | None = None

    def predict(self, inputs: Iterable[str | Sequence[str]]) -> list[Prediction]:
        """Return a prediction for each input. A tagger takes a sentence as a list of words, or as a string.

        Of a DataFrame, the column of texts is used.
        """
        if isinstance(inputs, str):
            raise TypeError("predict takes a list of inputs; write predict([text])")
        texts = texts_of(inputs, self.text_column)
        if self.tokenize != "auto":
            texts = [split_words(text, self.tokenize) if isinstance(text, str) else text for text in texts]
        examples = [self.task.example(str(number), text) for number, text in enumerate(texts, 1)]
        return list(self.task.labelled_by(self.predict_examples, examples))

    def predict_examples(self, examples: Iterable[Example]) -> Iterable[Prediction]:
        predictions = self.model.predict(examples)
        return predictions if self.calibration is None else map(self.calibration, predictions)

    def annotate(
        self,
        source: Path,
        output: Path | None,
        options: ReadOptions,
        tool: str | None = None,
        overwrite: bool = False,
        predict: Predict | None = None,
    ) -> Annotated:
        """Label the file `source` into `output`. A file there that may hold work is replaced only with `overwrite`.

        `predict` takes the place of `predict_examples`, which it may wrap.
        """
        if getattr(self.model, "reads_images", False) and options.images is None:
            raise InputError("This model translates with pictures. Give them, or their features, as dataset.images.")
        require_exists(source)
        if output is not None:
            self._require_replaceable(output, source, overwrite)
        writes_conllu = output is not None and output.suffix.lower() == ".conllu"
        has_tiers = self.task.kind == "glossing"  # which are no columns, and whose reader checks their names
        if options.text_column not in (None, self.text_column) and not has_tiers:
            require_column(source, options, "text_column")
        if has_tiers:
            remembered = self.label_column if isinstance(self.label_column, str) else None
            options = replace(options, label_column=options.label_column or remembered)
        elif options.label_column in (None, self.label_column):
            own = self.label_column if self.task.kind in ("classification", "multilabel") else None
            options = replace(options, label_column=self._conllu_field(options.label_column) if writes_conllu else own)
        elif not writes_conllu and self.task.kind != "multilabel":  # whose key may name several columns
            require_column(source, options, "label_column")
        if options.tokenize == "auto":
            options = replace(options, tokenize=self.tokenize)
        write = self.task.annotate if tool is None else partial(annotate_for_tool, tool, self.task)
        annotated = self._with_text_column(
            partial(write, predict or self.predict_examples, source, output), source, options
        )
        if output is not None:
            note_prediction(output)
        return annotated

    def _with_text_column(
        self, annotate: Callable[[ReadOptions], Annotated], source: Path, options: ReadOptions
    ) -> Annotated:
        if options.text_column is not None or not isinstance(self.text_column, str):
            return annotate(options)
        with suppress(NoSuchColumnError):
            return annotate(replace(options, text_column=self.text_column))
        if self.task.kind == "glossing":
            return annotate(options)
        return annotate(replace(options, text_column=other_text_column(source, options, self.text_column)))

    def _require_replaceable(self, output: Path, source: Path, overwrite: bool) -> None:
        require_writable(output, [source])
        if output.is_file() and f"sha256:{content_hash(output)}" in self.data:
            message = "The output would overwrite data that the model was made from. Give it another name."
            raise InputError(message, output, key="output")
        if not (overwrite or holds_no_work(output)):
            raise work_in_the_way(output)

    def _conllu_field(self, given: int | str | None) -> int | str | None:
        """Name the CoNLL-U field for the labels: the one that they were learnt from, unless that was in a table."""
        if self.train_format == "conllu":
            return self.label_column
        name = given if self.train_format else self.label_column  # an earlier release did not store the format
        return name if str(name).partition(":")[0].lower() in COLUMNS[2:] else None


def load(
    path: AnyPath,
    plugins: Iterable[AnyPath] = (),
    *,
    k: int | None = None,
    icons: AnyPath | None = None,
    device: Device = "auto",
) -> Predictor:
    """Open a run's folder, or the `model` folder from one.

    Args:
        path: The folder of a run that kept its model, or one that an estimator's `save` wrote.
        plugins: Python files or module names to import first, so that they can `register` their kinds of model.
        k: How many icons a model of icons suggests.
        icons: A file of further icons for such a model.
        device: Where networks predict: `cpu`, `cuda`, or `auto`, which gives only pretrained encoders a GPU.

    >>> import deeplo
    >>> deeplo.Tagger().fit(["dogs bark"], ["NOUN VERB"]).save("my-tagger")
    >>> deeplo.load("my-tagger").predict(["dogs bark"])[0].label
    ('NOUN', 'VERB')
    """
    for plugin in [plugins] if isinstance(plugins, str | os.PathLike) else plugins:
        _import_plugin(os.fspath(plugin))
    folder = model_folder(Path(path).expanduser())
    manifest = read_manifest(folder)
    facts = {name: manifest[name] for name in _FACTS if name in manifest}
    with loading_onto(device):
        settings, model = manifest.get("task_settings", {}), load_model(folder)
    if "icons" in settings:
        icon_modelling, notices = icon_task(settings, model, k, None if icons is None else Path(icons).expanduser())
        return Predictor(icon_modelling, model, notices=notices, **facts)
    require(k is None and icons is None, "k and dataset.icons are for a model that was trained with dataset.icons.")
    try:
        task = task_named(str(manifest.get("task"))).with_settings(settings)
    except (KeyError, TypeError, ValueError):
        raise InputError("The task's settings here are damaged. Copy the model again.", folder / MANIFEST) from None
    if isinstance(model, Calibrated):  # as a comparison keeps it
        return Predictor(task, model.model, calibration=model.calibration, **facts)
    if CALIBRATION in manifest["files"]:
        facts["calibration"] = Calibration(task.label_type, read_json(folder / CALIBRATION))
    return Predictor(task, model, **facts)


def model_folder(path: Path) -> Path:
    require_exists(path)
    for folder in (path, path / "model"):
        if (folder / MANIFEST).is_file():
            return folder
    if path.suffix == ".failed":
        raise InputError("This run failed, so it has no model. Its run.log says why.", path)
    if (path / "result.json").is_file():
        raise InputError("This run kept no model. Repeat its command with save_model=true.", path)
    if (path / "study.json").is_file():
        raise InputError("This is a study, which holds no model. Give the run that its command printed last.", path)
    raise InputError("There is no model here. Give a run's folder, such as outputs/runs/NAME.", path)


def _import_plugin(name: str) -> None:
    if name.endswith(".py"):
        path = Path(name).expanduser().absolute()
        require_exists(path)
        sys.path.append(str(path.parent))
        name = path.stem
    try:
        importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise InputError(f"Could not import the plugin {name}: {error}. Give the path of its .py file.") from None
