"""Splits running text into sentences, tokens and words in the way that a training file was split."""

from deeplo.core.segmentation.segmenter import Segmenter
from deeplo.core.segmentation.units import Segmented, Token

__all__ = ["Segmented", "Segmenter", "Token"]
