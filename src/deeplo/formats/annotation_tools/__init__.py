"""Reads the labels that annotation tools export, and writes predictions for them. Each tool has a module."""

from deeplo.formats.annotation_tools.annotated_text import AnnotatedText, CharacterSpan, tagged_sentences
from deeplo.formats.annotation_tools.reading import TOOL_FORMATS, read_annotated, tool_format

__all__ = ["TOOL_FORMATS", "AnnotatedText", "CharacterSpan", "read_annotated", "tagged_sentences", "tool_format"]
