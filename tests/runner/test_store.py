import ast
import json
import shutil
from pathlib import Path

import pytest

from deeplo import InputError
from deeplo.core.system.files import write_json
from deeplo.labelling.ledger import Labelled, Ledger
from deeplo.report.studies import Study
from deeplo.runner import fingerprint
from deeplo.store.runs import Store


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "out")
    store.create()
    return store


def finish(store, score, with_model=False):
    with store.claim("id-code", wait=False) as folder:
        write_json(folder / "result.json", {"format": 1, "status": "done", "score": score})
        if with_model:
            (folder / "model").mkdir()
        store.publish("id-code", folder)


def test_a_final_result_is_never_overwritten_but_can_gain_its_model(store):
    finish(store, 1)
    assert store.finished("id-code", with_model=True) is None
    finish(store, 2, with_model=True)
    assert store.finished("id-code", with_model=True)["score"] == 1
    assert list(store.work.iterdir()) == []


def test_a_claim_is_exclusive_until_it_ends(store):
    with store.claim("id-code", wait=False) as first, store.claim("id-code", wait=False) as second:
        assert first.is_dir()
        assert second is None
    with store.claim("id-code", wait=False) as third:
        assert third.is_dir()


def test_a_damaged_run_is_set_aside_and_done_again(store):
    finish(store, 1)
    (store.runs / "id-code" / "result.json").write_text('{"status": "do')
    assert store.finished("id-code") is None
    finish(store, 2)
    assert store.finished("id-code")["score"] == 2
    assert len(list(store.runs.glob("id-code.damaged-*"))) == 1


def test_a_store_that_cannot_be_made_names_the_key(write):
    with pytest.raises(InputError, match="Set out="):
        Store(write("file", "") / "out").create()


def test_the_fingerprint_covers_each_module_that_a_run_uses():
    package = Path(fingerprint.__file__).parents[1]
    files = [package / f"{name}.py" for name in fingerprint.SHAPING_RESULTS]
    nodes = (node for file in files for node in ast.parse(file.read_text()).body if isinstance(node, ast.ImportFrom))
    used = set()
    for node in (node for node in nodes if node.module.startswith("deeplo.")):
        path = node.module.removeprefix("deeplo.").replace(".", "/")
        inside = {f"{path}/{alias.name}" for alias in node.names if (package / path / f"{alias.name}.py").exists()}
        used |= inside or {path}
    covered = {file.relative_to(package).with_suffix("").as_posix() for file in fingerprint.own_files(package)}
    covered |= {name.removesuffix("/__init__") for name in covered}
    assert used - covered <= {"store/runs", "store/formats", "store/finished", "runner/fingerprint"}


@pytest.mark.parametrize("moved", ["models", "compare/runs.py"])
def test_the_fingerprint_refuses_code_that_has_moved(tmp_path, moved):
    source = Path(fingerprint.__file__).parents[1]
    package = shutil.copytree(source, tmp_path / "deeplo", ignore=shutil.ignore_patterns("__pycache__"))
    assert any(file.is_relative_to(package / moved) for file in fingerprint.own_files(package))
    (package / moved).rename(package / "elsewhere")
    (package / "models/__pycache__").mkdir(parents=True)  # as git leaves it behind
    with pytest.raises(RuntimeError, match="has moved"):
        fingerprint.own_files(package)


def saved_study(store):
    finish(store, 1)
    failed = {"format": 1, "status": "failed", "error": "No luck", "path": str(store.runs / "other-code.failed")}
    runs = [store.finished("id-code"), failed, {"format": 1, "status": "planned", "path": None}]
    results = [run | {"overrides": [], "axes": {}, "cached": False} for run in runs]
    study = Study(store.new_study("pos"), ["deeplo"], results, [], None, "")
    study.save()
    return study


def test_a_study_moves_with_its_store(store, tmp_path):
    study = saved_study(store)
    assert Study.load(study.folder, []).results == study.results
    moved = store.root.rename(tmp_path / "moved")
    paths = [run["path"] for run in Study.load(moved / "studies" / study.folder.name, []).results]
    assert paths == [str(moved / "runs/id-code"), str(moved / "runs/other-code.failed"), None]


@pytest.mark.parametrize("pattern", ["runs/*/result.json", "studies/*/study.json", "batches/written.jsonl"])
def test_a_later_deeplo_may_add_fields_but_its_new_format_is_refused(store, write, pattern):
    study, ledger, labelled = saved_study(store), Ledger(store.root), write("few.tsv", "a\tX\n")
    ledger.folder.mkdir()
    write_json(ledger.folder / "written.jsonl", {"format": 1} | vars(ledger.describe(labelled, "pos")))
    (path,) = store.root.glob(pattern)

    def read_with(**fields):
        write_json(path, json.loads(path.read_text()) | fields)
        return Study.load(study.folder, []), ledger.written(labelled)

    assert all(read_with(added_later=True))
    with pytest.raises(InputError, match="format 2, from a later deeplo") as raised:
        read_with(format=2)
    assert raised.value.file == str(path)


def test_the_record_of_accepted_batches_moves_with_its_project(tmp_path):
    old = tmp_path / "old"
    Ledger(old / "outputs").note_written(Labelled("pos", str(old / "more.tsv"), "", str(old / "few.tsv"), "", ["key"]))
    new = old.rename(tmp_path / "new")
    (edited := new / "more.tsv").write_text("a\tX\n")
    found = Ledger(new / "outputs").describe(edited, "pos")
    assert (found.original, found.accepted) == (str(new / "few.tsv"), ["key"])


def test_two_studies_of_the_same_second_get_a_folder_each(tmp_path, monkeypatch):
    monkeypatch.setattr("time.strftime", lambda form: "20260101-000000")
    store = Store(tmp_path)
    store.create()
    assert store.new_study("pos") != store.new_study("pos")
