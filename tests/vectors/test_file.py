import gzip
import io
import shutil
import struct
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deeplo import Data, Target, load
from deeplo.core.errors import InputError, Notice
from deeplo.core.learner import Context
from deeplo.tasks import task_named
from deeplo.vectors.pretrained import file
from deeplo.vectors.pretrained.file import VectorFile, read_vectors
from deeplo.vectors.pretrained.glove import REPOSITORY, Glove
from deeplo.vectors.tables import TYPICAL_LENGTH
from tiny_encoder import MockHub

NO_EXAMPLES = Data({"main": Target(task_named("pos"), [])})
GLOVE = "of 3 4\nroute 66 0 5\ncafe\u0301 -5.0 0e0\n"
TABLE = {"of": (3, 4), "route 66": (0, 5), "caf\u00e9": (-5, 0)}


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def binary(table, end=b"\n"):
    entries = (word.encode() + b" " + struct.pack(f"<{len(row)}f", *row) + end for word, row in table.items())
    return f"{len(table)} {len(next(iter(table.values())))}\n".encode() + b"".join(entries)


def read(path):
    return read_vectors(path, lambda event: None)


def as_table(vectors):
    return dict(zip(vectors.words, map(tuple, vectors.matrix.tolist()), strict=True))


@pytest.mark.parametrize(
    "content",
    [
        GLOVE,
        "3 2\n" + GLOVE.replace("\n", " \n"),
        "\ufeff3 2\r\n" + GLOVE.replace("\n", "\r\n").rstrip(),
        "route 66\t0\t5\n\nof  3  4\ncaf\u00e9 -5 0\ncafe\u0301 1 1\n",
        GLOVE.encode("utf-16"),
        gzip.compress(GLOVE.encode(), mtime=0),
        zipped({"table.vec": GLOVE}),
    ],
    ids=["glove", "header", "windows", "tabs and a repeat", "utf-16", "gzip", "zip"],
)
def test_every_way_of_saving_gives_one_table(write, content):
    vectors, notices = read(write("table", content))
    assert (as_table(vectors), notices) == (TABLE, [])


@given(
    st.dictionaries(
        st.text("ab#\u00e9\u00a0\u0085漢2", min_size=1, max_size=4),
        st.tuples(*[st.integers(-999, 999).map(lambda number: number / 8)] * 3),
        min_size=1,
    ),
    st.sampled_from(["glove", "word2vec", "binary", "binary without line ends"]),
)
def test_what_is_written_is_read_up_to_one_factor(tmp_path, table, form):
    text = "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in table.items())
    forms = {"glove": text.encode(), "word2vec": f"{len(table)} 3\n{text}".encode(), "binary": binary(table)}
    (tmp_path / "table").write_bytes(forms.get(form, binary(table, b"")))
    vectors, _ = read(tmp_path / "table")
    written = np.array(list(table.values()))
    assert list(vectors.words) == list(table)
    assert np.allclose(vectors.matrix * np.abs(written).max(), written * np.abs(vectors.matrix).max(), rtol=1e-4)
    assert not written.any() or vectors.typical_length == pytest.approx(TYPICAL_LENGTH, rel=1e-4)


@given(st.sampled_from([b"", b"2 2\n", b"a 1 2\n", b"\x1f\x8b", b"PK\x03\x04", b"\xff\xfe"]), st.binary(max_size=40))
def test_any_bytes_give_a_table_or_a_clear_error(tmp_path, start, rest):
    (tmp_path / "table").write_bytes(start + rest)
    try:
        outcome = np.isfinite(read(tmp_path / "table")[0].matrix).all()
    except InputError as error:
        outcome = error.file == str(tmp_path / "table")
    assert outcome


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        ("a 1 2\nb 1\nc 3 4\n", 2, "has 1 numbers"),
        ("a 0.1 0.2\nb 0.1 0.2 0.3\nc 0.3 0.4\n", 2, "has 3 numbers"),
        ("2 2\na 1 2\nb 1,5 2\n", 3, "'1,5' is not a number"),
        ("a 1 2\nb nan 2\n", 2, "NaN"),
        ("The\tDET\n", 1, "no GloVe"),
        (binary({"a": (1, 2), "b": (3, 4)})[:-4], 3, "middle of entry 2"),
        (struct.pack("<ii", 793712314, 12), None, r"\.vec"),
        (gzip.compress(GLOVE.encode(), mtime=0)[:-12], None, "cut short"),
        (zipped({"a.txt": GLOVE, "b.txt": GLOVE}), None, "a.txt, b.txt"),
        ("", None, "no word vectors"),
    ],
)
def test_a_bad_file_is_refused_at_its_line(write, content, line, words):
    with pytest.raises(InputError, match=words) as raised:
        read(write("table", content))
    assert raised.value.line == line


def test_a_table_is_converted_once_for_its_content_and_warns_each_time(write, tmp_path, monkeypatch):
    reads, events = [], []
    monkeypatch.setattr(file, "read_vectors", lambda *given: reads.append(given) or read_vectors(*given))
    context = Context(emit=events.append, cache=tmp_path / "cache")
    paths = [write(f"{name}.vec", b"3 2\nof 3 4\ncaf\xe9 0 5\n") for name in "abcd"]
    with ThreadPoolExecutor(4) as threads:
        tables = list(threads.map(lambda path: VectorFile(path=path).vectors(NO_EXAMPLES, context), paths))
    assert len(reads) == 1
    assert all(isinstance(table.matrix, np.memmap) and table.words == ["of"] for table in tables)
    places = {(event.file, event.line) for event in events if isinstance(event, Notice)}
    assert places == {(path, line) for path in paths for line in (1, 3)}
    assert VectorFile(path=write("a.vec", GLOVE)).vectors(NO_EXAMPLES, context).covers("Route 66")


def test_a_model_tags_new_words_after_vectors_and_cache_are_gone(deeplo, write, tmp_path, monkeypatch):
    monkeypatch.setenv("DEEPLO_CACHE", str(tmp_path / "cache"))
    table = write("table.txt", "".join(f"{n} 90 0\n" for n in "abcx") + "".join(f"{v} 0 90\n" for v in "defy"))
    train = write("train.tsv", "a\tNOUN\n\nb\tNOUN\n\nc\tNOUN\n\nd\tVERB\n\ne\tVERB\n\nf\tVERB\n")
    (run,) = deeplo("task=pos", f"dataset.train={train}", "embeddings=file", f"embeddings.path={table}", "--json").runs
    table.unlink()
    shutil.rmtree(tmp_path / "cache")
    assert [each.label for each in load(run["path"]).predict(["x", "Y"])] == [("NOUN",), ("VERB",)]


def test_glove_is_read_from_its_archive_on_the_hub(write, tmp_path, monkeypatch):
    archive = write("hub/glove.6B.zip", zipped({"glove.6B.50d.txt": GLOVE, "glove.6B.100d.txt": "other 1 2\n"}))
    hub = MockHub(monkeypatch, tmp_path / "hub cache", {REPOSITORY: archive.parent})
    context = Context(cache=tmp_path / "cache")
    assert as_table(Glove(dimension=50).vectors(NO_EXAMPLES, context)) == TABLE
    assert Glove().vectors(NO_EXAMPLES, context).words == ["other"]
    assert hub.downloads == [("glove.6B.zip", None)]
    with pytest.raises(InputError, match="must be 300"):
        Glove(corpus="840B")
