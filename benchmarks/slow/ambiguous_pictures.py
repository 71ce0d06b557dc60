"""Translates a word whose sense only a generated picture settles, through a real vision model.

Hindi आकृति, "shape", is to become circle, square or triangle. Size, place, angle and colours are random.
"""

import random
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from PIL import Image, ImageDraw

from deeplo import Context, Data, Target
from deeplo.core.read_options import ReadOptions
from deeplo.models.translation.nmt import Nmt
from deeplo.strategies.shuffled_images import ShuffledImages
from deeplo.tasks.translation.task import Translation
from deeplo.training.settings import Schedule

SIDES = {"circle": 60, "square": 4, "triangle": 3}
PEOPLE = {"आदमी": "the man", "लड़का": "the boy", "किसान": "the farmer", "बच्चा": "the child"}
VERBS = {"देखता": "sees", "बनाता": "draws", "छूता": "touches", "ढूँढता": "seeks"}
SIZES = {"train": 240, "dev": 30, "test": 150}


def write_split(folder: Path, split: str, rng: random.Random) -> Path:
    rows = ["source\ttarget\timage"]
    for number in range(SIZES[split]):
        shape, person, verb = list(SIDES)[number % 3], rng.choice(list(PEOPLE)), rng.choice(list(VERBS))
        light, dark = (tuple(rng.randint(low, low + 100) for _ in "rgb") for low in (155, 0))
        picture, place = Image.new("RGB", (224, 224), light), (rng.randint(92, 132), rng.randint(92, 132))
        ImageDraw.Draw(picture).regular_polygon((place, rng.randint(45, 75)), SIDES[shape], rng.randrange(360), dark)
        picture.save(folder / f"{split}{number}.png")
        rows.append(f"{person} एक आकृति {verb} है\t{PEOPLE[person]} {VERBS[verb]} a {shape}\t{split}{number}.png")
    (folder / f"{split}.tsv").write_text("\n".join(rows), "utf-8")
    return folder / f"{split}.tsv"


def main() -> None:
    task, rng = Translation(), random.Random(0)
    text = Nmt(embedding_size=32, hidden_size=32, schedule=Schedule(batch_size=24, learning_rate=0.003, patience=3))
    img_e, img_d = replace(text, image="encoder"), replace(text, image="decoder")
    systems = {"text alone": text, "IMG_E": img_e, "IMG_D": img_d}
    systems |= {"IMG_E, shuffled": ShuffledImages(img_e), "IMG_D, shuffled": ShuffledImages(img_d)}
    with tempfile.TemporaryDirectory() as scratch:
        options = ReadOptions(images=Path(scratch))
        train, dev, test = (task.read(write_split(Path(scratch), s, rng), options, s).examples for s in SIZES)
        for name, learner in systems.items():
            started = time.process_time()
            model = learner.fit(Data({"main": Target(task, train, dev)}), Context(seed=1)).model
            words = [set(each.label.split()) & set(SIDES) for each in model.predict(e.unlabelled() for e in test)]
            right = sum(found == {gold.label.split()[-1]} for found, gold in zip(words, test, strict=True))
            print(f"{name}: {right} of {len(test)} right, {time.process_time() - started:.0f} s", flush=True)


if __name__ == "__main__":
    main()
