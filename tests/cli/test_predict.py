import json
import shutil
from pathlib import Path

import pytest

import deeplo as package
from deeplo.cli.main import main


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("store")
    assert main(["task=pos", "dataset=toy", f"out={out}"]) == 0
    return next((out / "runs").iterdir())


def test_jsonl_has_a_line_for_each_line_with_confidences(deeplo, run, write):
    write("in.txt", "ko pata mirish, su lolat.\n\ncafe\u0301\n")
    assert deeplo("predict", f"run={run}", "input=in.txt", "output=new/out.jsonl").status == 0
    first, blank, last = map(json.loads, Path("new/out.jsonl").read_text().splitlines())
    assert first["input"] == ["ko", "pata", "mirish", ",", "su", "lolat", "."]
    assert first["prediction"][:3] == ["DET", "NOUN", "VERB"]
    assert 0 < first["confidence"] <= min(first["token_confidences"]) <= max(first["token_confidences"]) <= 1
    assert (blank["prediction"], last["input"]) == ([], ["cafe\u0301"])


def test_a_moved_model_predicts_the_same_without_its_data_vectors_or_store(deeplo, tagged, tmp_path, monkeypatch):
    train = tagged(layer="entity")
    (vectors := tmp_path / "words.vec").write_text("ko 1 0\npata 0 1\n")
    monkeypatch.setenv("DEEPLO_CACHE", str(tmp_path / "cache"))
    keys = "embeddings=file", f"embeddings.path={vectors}"
    (trained,) = deeplo("task=ner", f"dataset.train={train}", *keys, "--json").runs
    text = shutil.copy(train, "text.tsv")
    before = deeplo("predict", f"run={trained['path']}", f"input={text}").out
    shutil.move(Path(trained["path"], "model"), "elsewhere")
    shutil.rmtree("outputs")
    shutil.rmtree("cache")
    train.unlink()
    vectors.unlink()
    assert deeplo("predict", "run=elsewhere", f"input={text}").out == before
    assert "\tB-PER\n" in before
    assert not any(bytes(tmp_path) in path.read_bytes() for path in Path("elsewhere").rglob("*.*"))


def test_load_predicts_from_strings_and_lists(run):
    split, listed, empty = package.load(run).predict(["ko pata.", ["ko", "pata", "."], ""])
    assert split.label == listed.label == ("DET", "NOUN", "PUNCT")
    assert (len(split.token_confidences), empty.label) == (3, ())
    with pytest.raises(TypeError, match="a list"):
        package.load(run).predict("ko pata")


def test_a_plugins_model_loads_only_when_the_plugin_is_named(command, plugins, write):
    (run,) = command("task=pos", "dataset=toy", *plugins, "strategy=more_confident", "--json").result().runs
    predict = ("predict", f"run={run['path']}", f"input={write('in.txt', 'ko pata')}")
    refused = command(*predict).result()
    assert refused.status == 2
    assert "plugins=" in refused.err
    for naming in ([f"plugins={plugins[1] / 'toy_learners.py'}"], plugins):
        assert command(*predict, *naming).result().out == "ko\tDET\npata\tNOUN\n\n"


@pytest.mark.parametrize(
    ("name", "change", "said"),
    [
        ("weights.crfsuite", lambda content: content[:200], "missing or damaged"),
        ("model.json", lambda content: content[:20], "damaged"),
        ("model.json", lambda content: content.replace(b'"format": 1', b'"format": 99'), "later deeplo"),
        ("model.json", lambda content: content.replace(b'"crf"', b'"os.system"'), "not built in"),
    ],
)
def test_a_damaged_model_is_refused(run, tmp_path, name, change, said):
    path = shutil.copytree(run / "model", tmp_path / "model") / name
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(package.InputError, match=said):
        package.load(path.parent)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("input=in.txt output=in.txt", "overwrite the input"),
        ("input=in.txt output=out.docx", "extension"),
        ("input=in.txt ouput=out.tsv", "Did you mean output"),
        ("input=inn.txt", "Did you mean in.txt"),
        ("output=out.tsv", "input=FILE"),
        ("input=bad.conllu output=old.tsv overwrite=true", "bad.conllu:3"),
    ],
)
def test_wrong_input_is_explained_and_nothing_is_lost(deeplo, run, write, tmp_path, arguments, said):
    files = {"in.txt": "ko\n", "old.tsv": "kept\n", "bad.conllu": "1\tko" + "\t_" * 8 + "\n\n1\tko\n"}
    for name, content in files.items():
        write(name, content)
    ran = deeplo("predict", f"run={run}", *arguments.split())
    assert ran.status == 2
    assert said in ran.err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_a_run_without_a_model_says_how_to_get_one(deeplo, write):
    (run,) = deeplo("-m", "task=pos", "dataset=toy", "--json").runs
    assert "save_model=true" in deeplo("predict", f"run={run['path']}", f"input={write('in.txt', 'a')}").err


def test_the_training_file_is_never_overwritten(deeplo, tagged, write):
    before = (train := tagged("mine.tsv", 10)).read_bytes()
    (kept,) = deeplo("task=pos", f"dataset.train={train}", "model=majority", "--json").runs
    ran = deeplo("predict", f"run={kept['path']}", f"input={write('new.txt', 'ko ne')}", f"output={train}")
    assert (ran.status, train.read_bytes()) == (2, before)
