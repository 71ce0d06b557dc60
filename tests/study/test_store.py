import pytest

from deeplo import InputError
from deeplo.data.files import write_json
from deeplo.study.store import Store


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "out")
    store.create()
    return store


def finish(store, score, with_model=False):
    with store.claim("id-code", wait=False) as folder:
        write_json(folder / "result.json", {"status": "done", "score": score})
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
