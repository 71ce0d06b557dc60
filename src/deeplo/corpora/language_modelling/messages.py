"""Short English messages, like those that people compose on a communication aid."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from deeplo.core.errors import require_at_least
from deeplo.core.examples import Corpus
from deeplo.core.task import Task
from deeplo.datasets.dataset import SPLITS, Dataset
from deeplo.datasets.downloads import Pin, find_pin
from deeplo.resources.icons import is_icon
from deeplo.tasks.language_modelling.icons import IconModelling


@dataclass(frozen=True, kw_only=True)
class Everyday(Dataset):
    """Train is the English side of 51,000 short sentences of the Tanaka Corpus.

    With `hold_out_every=20`, the 20th, 40th, … commonest icons (or words) are kept out of train: the texts that have
    one are the test set.
    """

    hold_out_every: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least(2, hold_out_every=self.hold_out_every)

    def tasks(self) -> Sequence[str]:
        return ("language_modelling",)

    def pins(self) -> Sequence[Pin]:
        return [find_pin("icons", "odashi/small_parallel_enja", f"{split}.en") for split in SPLITS]

    def texts(self) -> Iterator[str]:
        return (line.replace(" '", "'") for pin in self.pins() for line in pin.lines())  # it has `can 't`

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        examples = task.corpus("train", ((text, "") for text in self.texts())).examples
        is_scored = is_icon if isinstance(task, IconModelling) else bool
        texts = tuple(example for example in examples if any(map(is_scored, example.input)))
        if (step := self.hold_out_every) is None:
            return {"train": Corpus(texts)}
        items = [item for item, _ in Counter(item for text in texts for item in text.input).most_common()]
        held_out = set(([*filter(is_icon, items)] or items)[step - 1 :: step])
        return {
            "train": Corpus(tuple(text for text in texts if held_out.isdisjoint(text.input))),
            "test": Corpus(tuple(text for text in texts if not held_out.isdisjoint(text.input))),
        }


@dataclass(frozen=True, kw_only=True)
class AacSms(Everyday):
    """Train has the 6,142 messages of Vertanen and Kristensson 2011, and 2,000 SMS in standard English."""

    def pins(self) -> Sequence[Pin]:
        paths = (f"datasets/aac_comm/sent_{split}_aac.txt" for split in SPLITS)
        aac = [find_pin("icons", "LucasMagnana/Pictalk_PrAACT", path) for path in paths]
        return [*aac, find_pin("icons", "abhisek1999-android/Grammer-Corrector", "en2cn-2k.en2nen2cn")]

    def texts(self) -> Iterator[str]:
        *aac, sms = (pin.lines() for pin in self.pins())
        yield from (line for lines in aac for line in lines)
        yield from sms[1::3]  # between each message as it was sent and its Chinese
