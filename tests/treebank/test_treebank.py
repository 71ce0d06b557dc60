"""`task=treebank` from file to file, checked by the scorer and the validator of Universal Dependencies."""

import io
import random
from dataclasses import replace
from pathlib import Path

import pytest
from udtools import Validator, udeval

from deeplo.core.errors import InputError
from deeplo.core.labels.treebank import features_in, heads_of, require_tree
from deeplo.core.learner import Context, Data, Target
from deeplo.core.read_options import ReadOptions
from deeplo.core.records import Records
from deeplo.corpora.generated.toy import Toy
from deeplo.labelling.review import suspects
from deeplo.models.parsing.parser import Parser
from deeplo.models.pretrained.pretrained import Pretrained
from deeplo.strategies.transfer.adapt_encoder import AdaptEncoder
from deeplo.strategies.transfer.multitask import MultiTask
from deeplo.tasks import task_named
from deeplo.training.settings import TrainerSettings
from manual_files import check_every_row
from tiny_encoder import save_encoder

TASK = task_named("treebank")
CORPORA = Toy(sentences=80).load(TASK)
TRAIN, TEST = CORPORA["train"].examples[:30], CORPORA["test"].examples
QUICK = ("task=treebank", "trainer.max_epochs=1", "workers=1")
CONTRACTION = (
    "# sent_id = own\n# text = viko tapa\n1-2\tviko\t_\t_\t_\t_\t_\t_\t_\t_\n1\tvi\tvi\tADP\t_\t_\t3\tcase\t_\t_\n"
    "2\tko\tko\tDET\t_\t_\t3\tdet\t_\t_\n3\ttapa\ttapa\tNOUN\t_\tNumber=Sing\t0\troot\t_\tGloss=hut\n\n"
)


def fitted(train, epochs=2, context=None, **resources):
    learner = Parser(trainer=TrainerSettings(max_epochs=epochs))
    return learner.fit(Data({"main": Target(TASK, train)}, resources=resources), context or Context()).model


def scores(model, gold=TEST):
    return TASK.score(Records(TASK.records(gold, list(model.predict(example.unlabelled() for example in gold)))))


def only(examples, *layers):
    return [TASK.example(each.id, each.input, {name: each.label[name] for name in layers}) for each in examples]


def rows(path):
    return [line.split("\t") for line in Path(path).read_text("utf-8").splitlines()]


def save(path, table):
    Path(path).write_text("".join("\t".join(cells) + "\n" for cells in table), "utf-8")
    return path


def errors(path):
    """Level 2 covers the format and the tree."""
    state = Validator(lang="ud", level=2, output=io.StringIO(), max_store=100).validate_files([str(path)])
    return [error.testid for error in state.error_tracker]


@pytest.fixture(scope="module")
def model():
    return fitted(TRAIN)


@pytest.fixture
def gold(tmp_path):
    TASK.write(TEST, tmp_path / "gold.conllu")
    return tmp_path / "gold.conllu"


def test_every_layer_is_learnt_and_features_suit_their_tags(model):
    assert min(scores(model)[metric] for metric in ("upos", "feats", "lemmas", "uas", "las")) > 0.85
    seen = {pair for each in TRAIN for pair in zip(each.label["upos"], each.label["feats"], strict=True)}
    [guess] = model.predict([TASK.example("odd", "ko ish at ul emat . an Anish 7")])
    assert all(pair in seen or pair[1] == "_" for pair in zip(guess.label["upos"], guess.label["feats"], strict=True))


def test_a_bundle_that_was_never_seen_can_be_predicted():
    numbers, cases = {"Sing": "ama", "Dual": "uwu", "Plur": "izi"}, {"Nom": "ok", "Gen": "us", "Acc": "an", "Dat": "em"}

    def noun(stem, number, case):
        word = numbers[number] + stem + cases[case]
        return TASK.example(word, [word], {"upos": ["NOUN"], "feats": [f"Case={case}|Number={number}"]})

    cells = [(number, case) for number in numbers for case in cases]
    model = fitted([noun(a + b + "t", *cell) for a in "bdgklmnp" for b in "aeio" for cell in cells[:-1]])
    [guess] = model.predict([noun("mur", *cells[-1]).unlabelled()])
    assert features_in(guess.label["feats"][0]) == ["Case=Dat", "Number=Plur"]


def test_layers_are_learnt_from_the_sentences_that_have_them():
    found = scores(fitted([*only(TRAIN[:20], "upos"), *only(TRAIN[20:], "lemma")]))
    assert found["upos"] > 0.85
    assert found["lemmas"] > 0.7
    assert found["las"] is found["feats"] is None


def test_related_treebanks_make_up_for_few_sentences_and_are_fitted_once(tmp_path):
    events, related = [], {"other": Toy(sentences=40, language="other").load(TASK)["train"].examples}
    alone, borrowing = fitted(TRAIN[:1], 1), fitted(TRAIN[:1], 1, Context(0, events.append, tmp_path), related=related)
    assert scores(borrowing)["overall"] > scores(alone)["overall"] + 0.05
    with_fitting = len(events)
    again = fitted(TRAIN[:1], 1, Context(0, events.append, tmp_path), related=related)
    assert scores(again) == scores(borrowing)
    assert len(events) < 2 * with_fitting
    assert scores(fitted([], 1, Context(cache=tmp_path), related=related))["upos"] > 0.85


def test_the_metrics_are_those_of_the_official_scorer(gold, tmp_path):
    rng, table = random.Random(0), rows(gold)
    for cells in (cells for cells in table if len(cells) == 10):
        cells[2] = rng.choice([cells[2], cells[2], "_"])
        cells[5] += rng.choice(["", "|Typo=Yes"]) * (cells[5] != "_")
        cells[7] += rng.choice(["", ":sub"]) * (cells[7] != "root")
    weak, examples = fitted(TRAIN[:2], 1), TASK.read(save(gold, table), ReadOptions(), "test").examples
    blank = save(tmp_path / "blank.conllu", [[*cells[:2], *"_" * 8] if cells[1:] else cells for cells in table])
    TASK.annotate(weak.predict, blank, tmp_path / "out.conllu", ReadOptions())
    theirs = udeval.evaluate(*(udeval.load_conllu_file(str(path)) for path in (gold, tmp_path / "out.conllu")))
    ours = scores(weak, examples)
    for metric, name in {"upos": "UPOS", "feats": "UFeats", "lemmas": "Lemmas", "uas": "UAS", "las": "LAS"}.items():
        assert ours[metric] == pytest.approx(theirs[name].f1)
        assert ours[metric] < 1


def test_running_text_becomes_valid_conllu_even_with_300_words_in_a_sentence(model, write, tmp_path):
    task = TASK.trained_on(TASK.read(write("own.conllu", CONTRACTION), ReadOptions(), "train"))
    long = " ".join([word for each in CORPORA["train"].examples for word in each.input[:-1]][:300])
    source = write("raw.txt", f"Mirson lanem viko tapa. Su pola ranish (ko tapat)!\n\n{long}\n.\n")
    counts, _ = task.annotate(model.predict, source, output := tmp_path / "out.conllu", ReadOptions())
    assert counts["examples"] == 4
    assert errors(output) == []
    assert ["3-4", "viko"] in [cells[:2] for cells in rows(output)]
    assert "300" in [cells[0] for cells in rows(output)]


def test_a_sentence_past_the_limit_is_refused_by_its_line(model, write):
    with pytest.raises(InputError) as raised:
        TASK.annotate(model.predict, write("raw.txt", "ko\n" + "ko " * 1001), None, ReadOptions())
    assert raised.value.line == 2


@pytest.mark.parametrize("seed", range(3))
def test_prediction_fills_the_blanks_around_what_is_there(model, gold, tmp_path, seed):
    """The kept heads form random trees, which the model would never have chosen."""
    rng, examples = random.Random(seed), []
    for example in TEST:
        order = rng.sample(range(1, len(example.input) + 1), len(example.input))
        arcs = {word: f"{rng.choice(order[:n])}:dep:odd" if n else "0:root" for n, word in enumerate(order)}
        examples.append(
            TASK.example(example.id, example.input, example.label | {"tree": [*map(arcs.get, sorted(arcs))]})
        )
    TASK.write(examples, gold)
    table = [[*("_" if n > 1 and rng.random() < 0.5 else cell for n, cell in enumerate(cells))] for cells in rows(gold)]
    TASK.annotate(model.predict, save(gold, table), output := tmp_path / "out.conllu", ReadOptions())
    assert errors(output) == []
    for before, after in zip(table, rows(output), strict=True):
        assert all(old in (new, "_") for old, new in zip(before, after, strict=True))
        assert "_" not in after[2:4] + after[6:8]


def test_later_layers_follow_a_given_tag(model, write, tmp_path):
    found = []
    for tag in ("NOUN", "VERB"):
        source = write("one.conllu", f"1\tzolan\t_\t{tag}" + "\t_" * 6 + "\n\n")
        TASK.annotate(model.predict, source, tmp_path / "out.conllu", ReadOptions())
        found.append(rows(tmp_path / "out.conllu")[0][5])
    assert found == ["Number=Dual", "Tense=Fut"]


def test_a_treebank_with_its_own_tags_and_relations_keeps_to_them():
    def renamed(example):
        tree = [arc.upper() for arc in example.label["tree"]]
        return TASK.example(example.id, example.input, {"xpos": [*map(str.lower, example.label["upos"])], "tree": tree})

    model = fitted(list(map(renamed, TRAIN)))
    assert min(scores(model, list(map(renamed, TEST)))[metric] for metric in ("xpos", "las")) > 0.8
    for guess in model.predict([replace(example.unlabelled(), input=example.input[::-1]) for example in TEST]):
        require_tree(heads_of(guess.label["tree"]))
        assert all(arc == arc.upper() for arc in guess.label["tree"])


@pytest.mark.parametrize(
    ("old", "new", "line"), [("\t3\tcase", "\t1\tcase", 4), ("\t3\tdet", "\tx\tdet", 5), ("\n3\t", "\n4\t", 6)]
)
def test_a_broken_training_tree_is_refused_by_its_line(write, old, new, line):
    with pytest.raises(InputError) as raised:
        TASK.read(write("broken.conllu", CONTRACTION.replace(old, new)), ReadOptions(), "train")
    assert raised.value.line == line


@pytest.fixture
def project(deeplo, write):
    TASK.write(TRAIN[:8], Path("few.conllu"))
    write("few.conllu", Path("few.conllu").read_text() + CONTRACTION)
    write("raw.txt", "Mirson lanem nepola.\nko tapa ranish su pola.\n")
    return lambda output: deeplo(
        "suggest", *QUICK[:2], "dataset.train=few.conllu", "dataset.unlabelled=raw.txt", f"output={output}"
    )


def test_a_batch_in_conllu_comes_back_with_split_words_and_a_broken_tree_is_refused(deeplo, project):
    assert (ran := project("batch.conllu")).status == 0, ran.err
    assert errors("batch.conllu") == []
    table = rows("batch.conllu")
    first = next(n for n, cells in enumerate(table) if cells[:2] == ["1", "Mirson"])
    words = ["Mirson PROPN 2 nsubj", "lanem VERB 0 root", "ne DET 4 det:art", "pola NOUN 3 obj", ". PUNCT 2 punct"]
    cells = [[str(n), w, w, t, "_", "_", h, r, "_", "_"] for n, (w, t, h, r) in enumerate(map(str.split, words), 1)]
    table[first - 1 : first + 4] = [["# checked = yes"], *cells]
    refused = deeplo("accept", f"input={save('batch.conllu', table)}", "output=more.conllu", "--json")
    assert refused.json["error"]["line"] == first + 3
    assert not Path("more.conllu").exists()
    table[first + 3][6], table[first + 3][3] = "2", "NUON"
    refused = deeplo("accept", f"input={save('batch.conllu', table)}", "output=more.conllu", "--json")
    assert refused.json["error"]["line"] == first + 4
    table[first + 3][3] = "NOUN"
    done = deeplo("accept", f"input={save('batch.conllu', table)}", "output=more.conllu", "--json")
    assert (done.json["added"], done.json["unfinished"]) == ({"examples": 1, "tokens": 5}, 1)
    assert "checked = yes" in done.err
    written = Path("more.conllu").read_text()
    assert written.startswith(Path("few.conllu").read_text())
    assert "# text = Mirson lanem nepola.\n" in written
    assert "\t4\tdet:art\t_\tSpaceAfter=No\n" in written
    assert errors("more.conllu") == []


def test_a_batch_keeps_what_the_pool_has_annotated(deeplo, project, write):
    write("raw.txt", "1\tko\t_\tINTJ\t_\t_\t0\t_\t_\t_\n2\ttapa" + "\t_" * 7 + "\tGloss=hut\n\n")
    assert (ran := project("batch.conllu")).status == 0, ran.err
    first, second = (cells for cells in rows("batch.conllu") if cells[1:])
    assert (first[3], first[6], second[3], second[6]) == ("INTJ", "0", "NOUN", "1")
    assert "Gloss=hut" in second[9]


def test_a_batch_in_a_sheet_comes_back_with_every_layer(deeplo, project):
    assert (ran := project("batch.xlsx")).status == 0, ran.err
    check_every_row("batch.xlsx")
    assert deeplo("accept", "input=batch.xlsx", "output=more.conllu", "--json").json["added"]["examples"] == 2
    added = TASK.read(Path("more.conllu"), ReadOptions(), "train").examples[-2:]
    assert [set(example.label) for example in added] == [{"lemma", "upos", "feats", "tree"}] * 2
    assert errors("more.conllu") == []


def test_a_corrected_file_without_trees_leaves_the_trees_that_there_are(deeplo, project):
    tags = ["X", *TRAIN[0].label["upos"][1:]]
    TASK.write([TASK.example("own", TRAIN[0].input, {"upos": tags})], Path("tags.conllu"))
    assert deeplo("accept", "input=tags.conllu", "output=more.conllu", "--json").json["error"]["key"] == "dataset.train"
    assert deeplo("accept", "input=tags.conllu", "dataset.train=few.conllu", "output=more.conllu").status == 0
    assert TASK.read(Path("more.conllu"), ReadOptions(), "train").examples[0].label == TRAIN[0].label | {
        "upos": (*tags,)
    }


def test_a_review_finds_a_wrong_tag_and_not_the_cells_that_are_blank():
    *others, last = only(TRAIN, "upos", "lemma")
    others[0] = TASK.example("blank", others[0].input, others[0].label | {"upos": ["_", *others[0].label["upos"][1:]]})
    wrong = TASK.example("wrong", last.input, last.label | {"upos": [*last.label["upos"][:-1], "VERB"]})
    found = suspects(TASK, [*others, wrong], list(fitted(only(TRAIN, "upos")).predict([*others, wrong])))
    assert found[0].example is wrong


def test_a_rare_tag_is_called_a_slip_only_if_it_is_not_universal(deeplo):
    TASK.write([*TRAIN, TASK.example("rare", ["oh", "ko"], {"upos": ["INTJ", "NUON"]})], Path("few.conllu"))
    said = deeplo("inspect", "task=treebank", "dataset.train=few.conllu").out
    assert "'upos/NUON'" in said
    assert "'upos/INTJ'" not in said


@pytest.mark.parametrize("learner", [Parser(), Pretrained()], ids=["parser", "pretrained"])
def test_multitask_is_refused_because_the_encoder_is_shared_already(learner):
    assert "already share" in MultiTask(model=learner).check(TASK, frozenset()).reason


def test_the_layers_learn_from_an_adapted_encoder(tmp_path):
    inner = Pretrained(encoder=save_encoder(tmp_path / "encoder"), trainer=TrainerSettings(max_epochs=1))
    data = Data({"main": Target(TASK, TRAIN[:4])}, pool=[example.unlabelled() for example in TRAIN[4:8]])
    model = AdaptEncoder(inner=inner, epochs=1, new_pieces=0).fit(data, Context(cache=tmp_path)).model
    assert model.inputs.encoder.checkpoint.folder != inner.encoder
    (folder := tmp_path / "saved").mkdir()
    model.save(folder)
    assert scores(type(model).load(folder)) == scores(model)
    assert scores(model)["upos"] > 0.5


def test_a_run_draws_trees_and_its_corrected_output_is_accepted(deeplo, project, gold):
    [run] = deeplo(*QUICK, "dataset.train=few.conllu", f"dataset.dev={gold}", "--json").runs
    assert run["metrics"]["dev"]["las"] > 0.5
    assert next(Path("outputs").rglob("report.html")).read_text("utf-8").count('<svg class="tree"') == 3
    assert deeplo("predict", f"run={run['path']}", "input=raw.txt", "output=guess.conllu").status == 0
    done = deeplo("accept", "input=guess.conllu", "dataset.train=few.conllu", "output=more.conllu", "--json")
    assert done.json["counts"]["examples"] == 11
    assert errors("more.conllu") == []
