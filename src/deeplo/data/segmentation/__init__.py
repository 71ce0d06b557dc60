"""Splits running text into sentences, tokens and words in the way that a training file was split."""

from deeplo.data.segmentation.segmenter import Segmenter
from deeplo.data.segmentation.units import Segmented, Token

__all__ = ["Segmented", "Segmenter", "Token"]
