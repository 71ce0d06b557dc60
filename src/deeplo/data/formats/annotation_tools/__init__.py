"""Spans from annotation tools, and predictions for those tools to import. Each tool has a module."""

from deeplo.data.formats.annotation_tools.annotated_text import AnnotatedText, CharacterSpan, tagged_sentences
from deeplo.data.formats.annotation_tools.doccano import doccano_record
from deeplo.data.formats.annotation_tools.label_studio import label_studio_names, label_studio_task
from deeplo.data.formats.annotation_tools.reading import TOOL_FORMATS, read_annotated, tool_format

__all__ = [
    "TOOL_FORMATS",
    "AnnotatedText",
    "CharacterSpan",
    "doccano_record",
    "label_studio_names",
    "label_studio_task",
    "read_annotated",
    "tagged_sentences",
    "tool_format",
]
