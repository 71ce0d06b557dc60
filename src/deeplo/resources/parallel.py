"""Text in the language of the labels."""

from collections.abc import Sequence

from deeplo.core.examples import Example
from deeplo.core.learner import Data
from deeplo.core.limits import WORD_CHARACTERS
from deeplo.core.needs import TARGET_SENTENCES, TARGET_TEXT
from deeplo.formats.sentences.running_text import split_words

SEEN = "seen"
"""The feature of a scored example whose label also stands in its dataset's text in the target language."""


def target_examples(data: Data) -> Sequence[Example]:
    """The text in the labels' language, as inputs: its sentences, or where examples are words, each distinct word.

    A word recurs in any text, but sentences that were held out of train to stop on are left out.
    """
    task, texts = data.main.task, data.resources.get(TARGET_TEXT, ())
    if TARGET_SENTENCES in data.resources:
        held = {
            example.label for example in data.main.stop if data.main.may_train_on_stop and task.kind == "translation"
        }
        return [example for example in data.resources[TARGET_SENTENCES] if example.input not in held]
    if task.kind == "transduction":
        words = dict.fromkeys(word for line in texts for word in split_words(line, "punctuation"))
        texts = [word for word in words if len(word) <= WORD_CHARACTERS and any(map(str.isalpha, word))]
    return [task.example(f"text:{number}", text) for number, text in enumerate(texts, 1)]
