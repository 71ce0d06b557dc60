import json
import shutil
from pathlib import Path

import pytest

from deeplo import InputError, load_model
from deeplo.core.system.files import content_hash

MODELS = Path(__file__).parents[1] / "released/1/models"


def damaged(tmp_path, name, file, files):
    """Copy a model, cut a file in half, and change the manifest's hashes with `files`."""
    folder = shutil.copytree(MODELS / name, tmp_path / "model")
    path, manifest = folder / file, json.loads((folder / "model.json").read_text())
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    (folder / "model.json").write_text(json.dumps(manifest | {"files": files(manifest["files"], path)}))
    return folder


def without_any(hashes, path):
    return {}


def without_that(hashes, path):
    return {name: digest for name, digest in hashes.items() if name != path.name}


@pytest.mark.parametrize("files", [without_any, without_that])
@pytest.mark.parametrize(("name", "file"), [("crf", "weights.crfsuite"), ("char_bilstm", "weights.safetensors")])
def test_a_file_without_a_hash_is_named_and_not_read(deeplo, tmp_path, write, name, file, files):
    folder = damaged(tmp_path, name, file, files)
    ran = deeplo("predict", f"run={folder}", f"input={write('new.txt', 'a b')}", "output=out.tsv", "--json")
    assert ran.status == 2
    named = Path(ran.json["error"]["file"])
    assert named == folder / file if files is without_that else named.is_relative_to(folder)


def test_cut_crf_weights_are_refused_even_under_their_own_hash(tmp_path):
    folder = damaged(tmp_path, "crf", "weights.crfsuite", lambda hashes, path: hashes | {path.name: content_hash(path)})
    with pytest.raises(InputError) as raised:
        load_model(folder)
    assert raised.value.file == str(folder / "weights.crfsuite")


def test_a_file_that_is_gone_with_its_hash_is_named(tmp_path):
    folder = damaged(tmp_path, "crf", "weights.crfsuite", without_that)
    (folder / "weights.crfsuite").unlink()
    with pytest.raises(InputError) as raised:
        load_model(folder)
    assert raised.value.file == str(folder / "weights.crfsuite")


def test_notes_and_a_file_manager_s_own_files_may_lie_in_the_folder(tmp_path):
    folder = shutil.copytree(MODELS / "crf", tmp_path / "model")
    for name in (".DS_Store", "._weights.crfsuite", "Thumbs.db", "notes.txt"):
        (folder / name).write_text("x")
    assert load_model(folder).kind == "crf"
