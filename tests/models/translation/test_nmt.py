import random
import shutil
from dataclasses import replace

import numpy as np
import PIL.Image
import pytest
import torch

from deeplo import Context, Data, InputError, Target, check_learner
from deeplo.core.images import IMAGE, Image
from deeplo.core.text.tokens import joined
from deeplo.models.nn.layers import search
from deeplo.models.nn.layers.gru import BiGRU
from deeplo.models.saving import load_model, save_model
from deeplo.models.translation.nmt import Nmt
from deeplo.models.translation.subwords import SubwordSplitter, learn_subwords
from deeplo.strategies.shuffled_images import ShuffledImages
from deeplo.tasks import task_named
from deeplo.training.settings import Schedule

TASK = task_named("translation")
TINY = Nmt(embedding_size=8, hidden_size=8, schedule=Schedule(batch_size=50, max_epochs=1))
SMALL = Nmt(
    embedding_size=16, hidden_size=16, dropout=0.1, schedule=Schedule(batch_size=30, learning_rate=0.03, max_epochs=10)
)


def captions(count, seed):
    """Only the image says what `it` is."""
    rng, examples = random.Random(seed), []
    for number in range(count):
        words, sense = rng.choices("abc", k=rng.randint(0, 2)), rng.randrange(2)
        example = TASK.example(str(number), ["it", *words], [("bat", "club")[sense], *map(str.upper, words)])
        examples.append(replace(example, features={IMAGE: Image("", np.array([sense] * 4 + [rng.random()]))}))
    return examples


def data_of(train):
    return Data({"main": Target(TASK, train)})


@pytest.mark.parametrize(
    "learner", [replace(TINY, subwords=40), ShuffledImages(replace(TINY, image="encoder"))], ids=[1, 2]
)
def test_keeps_the_contract(learner):
    check_learner(learner, TASK)


def test_the_encoder_is_torchs_gru():
    ours, theirs = BiGRU(3, 4, 0.5).eval(), torch.nn.GRU(3, 4, batch_first=True, bidirectional=True)
    layers = {"ih_l0": ours.forwards.input, "hh_l0": ours.forwards.recurrent}
    layers |= {"ih_l0_reverse": ours.backwards.input, "hh_l0_reverse": ours.backwards.recurrent}
    theirs.load_state_dict(
        {f"{kind}_{name}": getattr(each, kind) for name, each in layers.items() for kind in ("weight", "bias")}
    )
    inputs, first, lengths = torch.randn(3, 5, 3), torch.randn(3, 8), [2, 5, 3]
    found = ours(inputs, torch.tensor(lengths), first)
    for row, length in enumerate(lengths):
        assert torch.allclose(found[row, :length], theirs(inputs[row, :length], first[row].view(2, 4))[0], atol=1e-6)


def test_dropout_has_one_mask_for_all_positions():
    torch.manual_seed(0)
    inputs = torch.randn(2, 6, 20, requires_grad=True)
    BiGRU(20, 4, 0.5)(inputs, torch.tensor([6, 6]), torch.zeros(2, 8))[:, :, :4].sum().backward()
    is_dropped = inputs.grad == 0
    assert is_dropped.any()
    assert (is_dropped == is_dropped[:, :1]).all()


@pytest.mark.parametrize(
    ("learner", "sees"),
    [
        (replace(SMALL, image="encoder"), True),
        (replace(SMALL, image="decoder"), True),
        (ShuffledImages(replace(SMALL, image="decoder")), False),
    ],
    ids=["img_e", "img_d", "shuffled"],
)
def test_only_the_right_image_settles_a_word(learner, sees):
    model, test = learner.fit(data_of(captions(150, 0)), Context()).model, captions(100, 1)
    right = sum(each.label[:3] == gold.label[:3] for each, gold in zip(model.predict(test), test, strict=True))
    assert right > 90 if sees else 25 < right < 75


def test_the_control_also_shuffles_the_pictures_that_it_stops_on():
    class Keeps:
        def fit(self, data, context, start):
            return data.main.stop

    stop = [replace(each, features={IMAGE: Image(each.id, None)}) for each in captions(9, 0)]
    found = [
        each.features[IMAGE].name
        for each in ShuffledImages(Keeps()).fit(Data({"main": Target(TASK, [], stop)}), Context())
    ]
    assert found != sorted(found) == [each.id for each in stop]


def test_the_image_term_is_inside_the_tanh():
    network = replace(TINY, image="decoder").network(data_of(captions(9, 0)), "main", Context(), {})
    batch = network.collate(captions(9, 0))
    assert network._read(batch | {"images": 1000 * batch["images"]})[1].abs().max() <= 1


def test_a_beam_of_one_is_greedy_and_its_probability_is_the_losss(monkeypatch):
    schedule = replace(SMALL.schedule, max_epochs=4)
    model, test = (
        replace(SMALL, beam=1, schedule=schedule).fit(data_of(captions(90, 0)), Context()).model,
        captions(12, 1),
    )
    greedy = list(model.predict(test))
    monkeypatch.setattr(search, "greedy_search", lambda *arguments: search.beam_search(*arguments, 1))
    singly = [next(model.predict([example])) for example in test]
    assert [each.label for each in singly] == [each.label for each in greedy]
    assert len({each.label for each in greedy}) > 1

    model.head.bias.data[0] = -100  # search never writes the unknown word
    written = [replace(example, labels={"main": each.label}) for example, each in zip(test, greedy, strict=True)]
    tokens = sum(len(each.label.split()) + 1 for each in greedy)
    expected = -sum(np.log(each.confidence) for each in greedy) / tokens
    assert model.loss(model.collate(written, "main")).item() == pytest.approx(expected, rel=1e-4)


def test_subwords_join_up_again():
    split = SubwordSplitter(learn_subwords(["लड़कियाँ खेलती हैं।", "the lower towers, the newer flowers"], 35))
    text = "(lowest लड़कों) ſ▁x, t-shirt's"
    assert joined(split(text)) == text
    assert len(split("lowest")) > 1


def test_features_of_another_width_are_refused():
    network = replace(TINY, image="decoder").network(data_of(captions(9, 0)), "main", Context(), {})
    with pytest.raises(InputError, match="has 2 features, and training's had 5"):
        network.collate([replace(captions(1, 0)[0], features={IMAGE: Image("a.npy:1", np.ones(2))})])


def test_pictures_are_encoded_once_and_a_local_vision_model_moves_with_the_model(tmp_path, monkeypatch):
    transformers = pytest.importorskip("transformers")
    folder = tmp_path / "resnet"
    transformers.ResNetModel(transformers.ResNetConfig(embedding_size=4, hidden_sizes=[6], depths=[1])).save_pretrained(
        folder
    )
    (folder / "preprocessor_config.json").write_text('{"image_processor_type": "ConvNextImageProcessor", "size": 16}')
    examples = []
    for number, (example, mode) in enumerate(zip(captions(4, 0), ("RGB", "L", "RGBA", "P"), strict=True)):
        PIL.Image.new("RGB", (20, 30), (60 * number, 0, 0)).convert(mode).save(tmp_path / f"{number}.png")
        examples.append(replace(example, features={IMAGE: Image("", tmp_path / f"{number}.png")}))
    learner, context = replace(TINY, image="decoder", vision_model=folder), Context(cache=tmp_path / "cache")
    model = learner.fit(data_of(examples), context).model
    with monkeypatch.context() as patch:
        patch.setattr(transformers.AutoModel, "from_pretrained", None)
        expected = [each.confidence for each in learner.fit(data_of(examples), context).model.predict(examples)]
    save_model(model, tmp_path / "model")
    shutil.rmtree(folder)
    assert [each.confidence for each in load_model(tmp_path / "model").predict(examples)] == pytest.approx(expected)
