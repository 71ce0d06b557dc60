"""A feature vector for each example's picture, either supplied with it or computed by a vision model."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from deeplo.core.countdown import Countdown, Emit
from deeplo.core.errors import InputError, require
from deeplo.core.examples import Example
from deeplo.core.images import image_of
from deeplo.core.learner import Context
from deeplo.core.system.files import cache_folder, content_hash, hash_of
from deeplo.core.system.libraries import require_library
from deeplo.encoders.feature_cache import FeatureCache
from deeplo.encoders.hub import download

_FILES = ("config.json", "preprocessor_config.json", "model.safetensors")
_PICTURES_READ_TOGETHER = 16

Matrix = NDArray[np.float32]


class VisionModel:
    """Encodes pictures as the pooled last layer of a model from the hub or a folder, and caches the vectors.

    `revision` is a commit on the hub, or the hash of a folder's content.
    """

    def __init__(self, encoder: str | Path, revision: str | None, cache: Path, emit: Emit | None = None) -> None:
        require_library("transformers")
        self.encoder, self.emit = encoder, emit or (lambda event: None)
        if isinstance(encoder, Path):
            self.folder, self.revision = encoder, content_hash(encoder)
        else:
            self.folder = download(encoder, _FILES[0], revision, emit).parent
            self.revision = self.folder.name
            for file in _FILES[1:]:
                download(encoder, file, self.revision, emit)
        self.cache = FeatureCache(cache / "images" / f"{hash_of(self.revision)[:32]}.sqlite", 1)

    def vectors(self, pictures: Sequence[Path]) -> list[Matrix]:
        keys = [content_hash(picture) for picture in pictures]
        files = dict(zip(keys, pictures, strict=True))
        if absent := self.cache.absent(files):
            countdown = Countdown(self.emit, "encoding", "pictures", len(absent))
            for start in range(0, len(absent), _PICTURES_READ_TOGETHER):
                some = absent[start : start + _PICTURES_READ_TOGETHER]
                self.cache.write(dict(zip(some, self._encode([files[str(key)] for key in some]), strict=True)))
                countdown.advance(len(some))
        found = self.cache.read(files)
        return [found[key][:, 0] for key in keys]

    def _encode(self, files: Sequence[Path]) -> Matrix:
        import torch

        processor, model = self._loaded
        with torch.no_grad():
            output = model(**processor(images=list(map(_in_colour, files)), return_tensors="pt"))
        # A ViT that was trained to classify has no weights for its pooler.
        has_tokens = output.last_hidden_state.dim() == 3 and hasattr(model.embeddings, "cls_token")
        return (output.last_hidden_state[:, 0] if has_tokens else output.pooler_output.flatten(1)).numpy()

    @functools.cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import torch
        import transformers

        from deeplo.encoders.transformer import BUILT_IN_CODE, loading

        # Loading draws random weights. The caller's generator is protected, or caching would change results.
        with loading(self.encoder, "vision model"), torch.random.fork_rng(devices=[]):
            processor = transformers.AutoImageProcessor.from_pretrained(self.folder, trust_remote_code=False)
            config = transformers.AutoConfig.from_pretrained(self.folder, trust_remote_code=False)
            model = transformers.AutoModel.from_pretrained(
                self.folder, config=config, dtype=torch.float32, **BUILT_IN_CODE
            )
        return processor, getattr(model, "vision_model", model).eval()


def _in_colour(file: Path) -> Any:
    """Open a picture as RGB, rotated by its EXIF data, with white behind any transparent parts."""
    from PIL import Image, ImageOps

    with Image.open(file) as picture:
        upright = ImageOps.exif_transpose(picture).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")


@dataclass
class ImageFeatures:
    """Standardises image vectors by the training set's mean and scale. A missing picture becomes zeros.

    `encoder` is None if the training examples came with their own vectors.
    """

    mean: Sequence[float]
    scale: float
    encoder: str | Path | None
    revision: str | None
    cache: Path = field(default_factory=cache_folder)

    @classmethod
    def fit(cls, examples: Sequence[Example], encoder: str | Path, revision: str | None, context: Context) -> Self:
        contents = [image.content for image in map(image_of, examples) if image]
        require(contents, "No training example has a picture. Use model=nmt, or train on those that have one.")
        if not isinstance(contents[0], Path):
            return cls(*_mean_and_scale(contents), None, None, context.cache)
        model = VisionModel(encoder, revision, context.cache, context.emit)
        vectors = model.vectors([content for content in contents if isinstance(content, Path)])
        return cls(*_mean_and_scale(vectors), encoder, model.revision, context.cache)

    def spec(self) -> dict[str, Any]:
        """Return the settings to save. A local encoder's path is omitted, since the saved model holds a copy of it."""
        name = self.encoder if isinstance(self.encoder, str) else None
        return {"mean": self.mean, "scale": self.scale, "encoder": name, "revision": self.revision}

    def of(self, examples: Sequence[Example]) -> Matrix:
        """Return the examples' standardised vectors, [examples, features]."""
        mean, matrix = np.array(self.mean, np.float32), np.zeros((len(examples), len(self.mean)), np.float32)
        images = {row: image for row, image in enumerate(map(image_of, examples)) if image}
        files = {row: image.content for row, image in images.items() if isinstance(image.content, Path)}
        encoded = dict(zip(files, self._model.vectors(list(files.values())), strict=True)) if files else {}
        for row, image in images.items():
            vector = np.asarray(encoded.get(row, image.content))
            if len(vector) != len(mean):
                message = f"The image {image.name} has {len(vector):,} features, and training's had {len(mean):,}."
                raise InputError(f"{message} Compute them all in one way.")
            matrix[row] = (vector - mean) / self.scale
        return matrix

    @functools.cached_property
    def _model(self) -> VisionModel:
        if self.encoder is None:
            raise InputError("The model was trained on an array of features. Give dataset.images such an array.")
        return VisionModel(self.encoder, self.revision, self.cache)


def _mean_and_scale(vectors: Sequence[Any]) -> tuple[list[float], float]:
    """Return the mean, and one standard deviation for all features, so that a rare feature is not inflated."""
    mean = sum(vector.astype(float) for vector in vectors) / len(vectors)
    variance = np.mean([np.square(vector - mean).mean() for vector in vectors])
    return np.asarray(mean).tolist(), float(np.sqrt(variance)) or 1.0
