"""The tools that export JSON: doccano, Label Studio and Prodigy."""

import csv
import io
import json
import random
import re
from pathlib import Path

import pytest

from deeplo.core.errors import InputError
from deeplo.core.read_options import ReadOptions
from deeplo.core.spans import spans_of
from deeplo.formats.annotation_tools import (
    AnnotatedText,
    CharacterSpan,
    read_annotated,
    tagged_sentences,
    tool_format,
)
from deeplo.formats.annotation_tools.doccano import doccano_record
from deeplo.formats.annotation_tools.label_studio import label_studio_names, label_studio_task
from deeplo.formats.annotation_tools.settling import outermost

TEXT = "Ines saw Porto"
BOTH = [("Ines", "PER"), ("Porto", "LOC")]


@pytest.fixture
def save(tmp_path):
    def save(content):
        if not isinstance(content, str):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = tmp_path / "export"
        path.write_bytes(content.encode())
        return path

    return save


def read(path, **keys):
    options = ReadOptions(**keys)
    return read_annotated(path, tool_format(path, options), options)


def marked(path, **keys):
    texts, _ = read(path, **keys)
    return [None if t.spans is None else [(t.text[start:end], label) for start, end, label in t.spans] for t in texts]


def refusal(path, **keys):
    with pytest.raises(InputError) as caught:
        read(path, **keys)
    return caught.value


def value(start, end, label, text=TEXT):
    return {"start": start, "end": end, "text": text[start:end], "labels": [label]}


def annotation(*values, name="ner", **keys):
    return {"result": [{"from_name": name, "to_name": "doc", "type": "labels", "value": v} for v in values], **keys}


def task(*annotations, text=TEXT, **keys):
    return {"data": {"source": "diary", "body": text}, "annotations": list(annotations), **keys}


INES, PORTO = value(0, 4, "PER"), value(9, 14, "LOC")
TRIPLES = [[0, 4, "PER"], [9, 14, "LOC"]]
OFFSETS = [{"id": 1, "start_offset": s, "end_offset": e, "label": label} for s, e, label in TRIPLES]
SPANS = [{"start": s, "end": e, "label": label} for s, e, label in TRIPLES]


@pytest.mark.parametrize(
    ("tool", "record"),
    [
        ("doccano", {"id": 1, "text": TEXT, "label": TRIPLES, "Comments": []}),
        ("doccano", {"id": 1, "data": TEXT, "label": TRIPLES[::-1], "source": "diary"}),
        ("doccano", {"text": TEXT, "labels": TRIPLES, "meta": {}}),
        ("doccano", {"text": TEXT, "entities": OFFSETS, "relations": [{"from_id": 1, "to_id": 2, "type": "saw"}]}),
        ("doccano", {"text": TEXT, "cats": ["travel"], "entities": TRIPLES}),
        ("doccano", {"text": TEXT, "annotations": [span | {"user": user} for span in OFFSETS for user in (1, 2)]}),
        ("doccano", {"Satz": TEXT, "Namen": [[0, 5, "PER"], [8, 14, "LOC"]]}),
        ("prodigy", {"text": TEXT, "spans": SPANS}),
        ("prodigy", {"text": TEXT, "spans": SPANS, "answer": "accept", "_view_id": "ner_manual"}),
        ("label_studio", task(annotation(INES, PORTO))),
        ("label_studio", {"data": {"text": TEXT}, "completions": [annotation(INES, PORTO)]}),
        ("label_studio", {"body": TEXT, "ner": [INES, PORTO], "annotator": 1, "annotation_id": 3, "created_at": "x"}),
    ],
)
def test_each_layout_gives_the_same_spans(save, tool, record):
    for content in ([record], json.dumps([record]), "\ufeff" + json.dumps([record], indent=2).replace("\n", "\r\n")):
        assert tool_format(save(content), ReadOptions()) == tool
        assert marked(save(content)) == [BOTH]


@pytest.mark.parametrize(
    "content",
    [
        [{"tokens": ["a", "b", "c"], "tags": ["O", "O", "O"]}],
        [{"text": "a b", "tokens": ["a", "b"], "spans": [{"start": 0, "end": 1, "label": "X"}]}],
        [{"text": TEXT, "label": ["travel"], "Comments": []}],
        [{"text": TEXT, "label": "travel", "answer": "accept", "_view_id": "classification"}],
        [{"text": TEXT}],
        "Ines\tB-PER\n",
        '{"text": ',
        "PK\x03\x04",
        "",
    ],
)
def test_other_files_are_left_alone(save, content):
    assert tool_format(save(content), ReadOptions()) is None


@pytest.mark.parametrize(
    ("text", "triples", "words"),
    [
        ("🙂🙂 Ines saw Porto", [[5, 9], [14, 19]], ["Ines", "Porto"]),  # UTF-16, as the editor counts
        ("🙂🙂 Ines saw Porto", [[3, 7], [12, 17]], ["Ines", "Porto"]),  # code points, as a script counts
        ("Ines\r\nsaw\r\nPorto now", [[0, 4], [11, 16]], ["Ines", "Porto"]),
        ("Ines\r\nsaw\r\nPorto now", [[0, 4], [9, 14]], ["Ines", "Porto"]),
        ("Ine\u0302s viu E\u0301vora hoje", [[0, 4], [9, 14]], ["Ine\u0302s", "E\u0301vora"]),  # graphemes
        ("𠮷田去北京了", [[0, 3], [4, 6]], ["𠮷田", "北京"]),
    ],
)
def test_doccano_offsets_are_counted_in_the_way_that_fits(save, text, triples, words):
    path = save([{"text": text, "label": [[*edges, "X"] for edges in triples]}])
    assert marked(path) == [[(word, "X") for word in words]]


def test_one_wrong_offset_does_not_shift_the_others(save):
    good = {"text": "🙂 Ines saw it", "entities": [[2, 6, "PER"]]}
    error = refusal(save([good, good, {"text": "🙂 Ines", "entities": [[2, 7, "PER"]]}]))
    assert error.line == 3


def test_doccano_texts_past_the_annotators_last_are_unlabelled(save):
    done, empty = {"text": TEXT, "label": TRIPLES}, {"text": "it rained", "label": []}
    assert marked(save([empty, done, empty, done, empty])) == [[], BOTH, [], BOTH, []]
    path = save([done, empty, done, *[empty] * 30])
    assert marked(path) == [BOTH, [], BOTH, *[None] * 30]
    assert [(notice.line, re.findall(r"\d+", notice.message)) for notice in read(path)[1]] == [(2, ["1"]), (4, ["30"])]
    assert marked(path, format="doccano:complete") == [BOTH, [], BOTH, *[[]] * 30]
    assert refusal(path, format="doccano:al").key == "dataset.format"
    assert marked(save([*[empty] * 1200, done]))[-2:] == [None, BOTH]
    assert marked(save([empty | {"Comments": []}])) == [None]
    assert marked(save([done, {"text": TEXT}, {"text": TEXT, "label": float("nan")}])) == [BOTH, None, None]


@pytest.mark.parametrize("bad", [[[9, 15, "LOC"]], [[-1, 4, "X"]], [[4, 0, "X"]], [[0, 4]], [[0.5, 4, "X"]], "PER", 3])
def test_a_bad_span_is_refused_with_its_line(save, bad):
    path = save([{"text": TEXT, "label": TRIPLES}, {"text": TEXT, "label": bad}])
    error = refusal(path)
    assert (error.file, error.line) == (str(path), 2)


def test_keys_are_chosen_by_name(save):
    path = save([{"id": 7, "a": TEXT, "b": TEXT.upper(), "label": TRIPLES, "entities": TRIPLES[:1]}])
    assert refusal(path, text_column="a").key == "dataset.label_column"
    assert refusal(path, label_column="label").key == "dataset.text_column"
    assert refusal(path, text_column="a", label_column="entitys").key == "dataset.label_column"
    assert refusal(path, text_column="c", label_column="label").key == "dataset.text_column"
    assert marked(path, text_column="b", label_column="entities") == [[("INES", "PER")]]
    assert read(path, text_column=2, label_column="label")[0][0].record["id"] == 7


def test_the_outer_span_is_kept_and_the_others_are_counted(save):
    path = save([{"text": TEXT, "label": [[0, 4, "PER"], [0, 8, "EVENT"], [0, 8, "EVENT"], [5, 10, "X"]]}])
    assert marked(path) == [[("Ines saw", "EVENT")]]
    assert [re.findall(r"\d+", notice.message) for notice in read(path)[1]] == [["2"]]


def test_outermost_agrees_with_marking_characters():
    rng = random.Random(0)
    for _ in range(200):
        spans = {CharacterSpan(start := rng.randrange(20), start + rng.randint(1, 6), "X") for _ in range(8)}
        taken, expected = set(), []
        for span in sorted(spans, key=lambda span: (span.start - span.end, span.start)):
            if taken.isdisjoint(range(span.start, span.end)):
                taken.update(range(span.start, span.end))
                expected.append(span)
        assert outermost(spans) == sorted(expected)


def test_label_studio_counts_only_settled_annotations(save):
    both, one = annotation(INES, PORTO), annotation(INES)
    relation = {"type": "relation", "from_id": "a", "to_id": "b", "labels": ["saw"]}
    choice = {"type": "choices", "from_name": "topic", "value": {"choices": ["travel"]}}
    cases = [
        (task(), None),
        (task(predictions=[both]), None),
        (task(annotation(was_cancelled=True)), None),
        (task(annotation()), []),
        (task(both, annotation(INES, was_cancelled=True)), BOTH),
        (task(both, annotation(PORTO, value(0, 5, "PER"))), BOTH),
        (task(one, one, both | {"ground_truth": True}), BOTH),
        (task(one, both, both), BOTH),
        (task(one, both), None),
        (task(annotation(INES | {"labels": []})), None),
        (task({"result": [*both["result"], relation, choice]}), BOTH),
    ]
    path = save([record for record, _ in cases])
    assert marked(path) == [spans for _, spans in cases]
    assert [notice.line for notice in read(path)[1]] == [8, 9, 10]


def test_label_studio_offsets_are_checked_against_the_quote(save):
    text = "🙂 Ines\r\nLima saw Porto"
    name = {"start": 3, "end": 13, "text": "Ines\r\\nLima", "labels": ["PER"]}  # in UTF-16 units
    path = save([task(annotation(name, value(17, 22, "LOC", text)), text=text)])
    assert marked(path) == [[("Ines\r\nLima", "PER"), ("Porto", "LOC")]]
    assert refusal(save([task(), task(annotation(INES), text=f"So {TEXT}")])).line == 2
    assert refusal(save([task(annotation(INES | {"start": "/p[1]", "startOffset": 0}))])).line == 1


def test_label_studio_tags_that_overlap_are_layers(save):
    def two_tags(other):
        return save([task({"result": annotation(INES)["result"] + annotation(other, name="pos")["result"]})])

    assert marked(two_tags(PORTO)) == [BOTH]
    path = two_tags(value(0, 4, "PROPN"))
    assert refusal(path).key == refusal(path, label_column="poss").key == "dataset.label_column"
    assert marked(path, label_column="pos") == [[("Ines", "PROPN")]]


@pytest.mark.parametrize("delimiter", [None, ",", "\t"])
def test_label_studio_flat_rows(save, delimiter):
    lines = 'He said "hi",\r\nInes'
    rows = [
        {"id": 1, "body": "unseen", "annotation_id": None},
        {"id": 2, "body": TEXT, "annotation_id": 1, "ner": [INES, PORTO]},
        {"id": 2, "body": TEXT, "annotation_id": 2, "ner": [PORTO, INES]},
        {"id": 3, "body": "it rained", "annotation_id": 3},
        {"id": 4, "body": lines, "annotation_id": 4, "ner": [value(15, 19, "PER", lines)]},
        {"id": 5, "body": TEXT, "annotation_id": 5, "ner": [INES]},
        {"id": 5, "body": TEXT, "annotation_id": 6},
    ]
    content = [row | {"annotator": "a@example.org"} for row in rows]
    if delimiter:
        table = io.StringIO()
        writer = csv.DictWriter(table, ["annotation_id", "annotator", "body", "id", "ner"], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(row | {"ner": json.dumps(row["ner"]) if "ner" in row else ""} for row in content)
        content = table.getvalue()
    assert marked(save(content)) == [None, BOTH, [], [("Ines", "PER")], None]


def test_prodigy_answers(save):
    def answer(verdict, spans, view="ner_manual", **keys):
        return {"text": TEXT, "answer": verdict, "_view_id": view, **({"spans": spans} if spans else {}), **keys}

    binary = answer("accept", SPANS[:1], "ner")
    records = [answer("accept", None), answer("reject", SPANS), answer("ignore", SPANS), binary]
    assert marked(save(records)) == [[], None, None, None]
    assert "silver-to-gold" in refusal(save([binary])).message
    assert marked(save([answer("accept", [span], _input_hash=5) for span in SPANS])) == [BOTH]
    assert marked(save([answer("accept", [s], _input_hash=5, _annotator_id=s["label"]) for s in SPANS])) == [None]


def test_prodigy_tokens_are_kept(save):
    tokens = [{"start": start, "end": end} for start, end in [(0, 2), (2, 5), (5, 6), (6, 10)]]
    [text], _ = read(
        save([{"text": "don't\nInes", "tokens": tokens, "spans": [{"start": 6, "end": 10, "label": "P"}]}])
    )
    [sentence] = tagged_sentences(text, [text.tokens])
    assert (sentence.words, sentence.tags, sentence.text) == (["do", "n't", "Ines"], ["O", "O", "B-P"], "don't Ines")


def split(text):
    sentences = re.finditer(r"[^.]+\.?|\.", text)
    return [[(s.start() + w.start(), s.start() + w.end()) for w in re.finditer(r"\S+", s[0])] for s in sentences]


def test_a_span_splits_tokens_and_joins_sentences():
    spans = [CharacterSpan(0, 9, "LOC"), CharacterSpan(17, 21, "PER"), CharacterSpan(22, 25, "PER")]
    text = AnnotatedText("St. Kilda's far. Ines Rui", spans, Path("a"), 4)
    assert [(s.words, s.tags, s.lines) for s in tagged_sentences(text, split(text.text))] == [
        (["St.", "Kilda", "'s", "far."], ["B-LOC", "I-LOC", "O", "O"], [4] * 4),
        (["Ines", "Rui"], ["B-PER", "B-PER"], [4] * 2),
    ]
    assert [s.tags for s in tagged_sentences(AnnotatedText("A. B", None, Path("a"), 1), split("A. B"))] == [[], []]


def random_text(rng):
    """Words, and spans of whole words."""
    text, spans = "", []
    for _ in range(rng.randint(1, 8)):
        words = ("".join(rng.choices('ab.é🙂𠮷北\u0301"\\', k=rng.randint(1, 4))) for _ in range(rng.randint(1, 2)))
        piece = " ".join(f"x{word}x" for word in words)
        if not spans or rng.random() < 0.4:
            spans.append(CharacterSpan(len(text), len(text) + len(piece), rng.choice(["PER", "a place"])))
        text += piece + rng.choice([" ", "\r\n", "\n", "  "])
    return text, spans


@pytest.mark.parametrize("seed", range(5))
def test_predictions_read_back_and_tags_give_the_spans_again(save, seed):
    rng = random.Random(seed)
    cases = [random_text(rng) for _ in range(20)]
    tasks = [label_studio_task(text, spans, 0.5, {}, ("label", "text")) for text, spans in cases]
    assert [text.spans for text in read(save(tasks))[0]] == [spans for _, spans in cases]
    assert marked(save([one | {"annotations": []} for one in tasks])) == [None] * len(cases)
    exports = [
        [doccano_record(text, spans, {"id": 1}) for text, spans in cases],
        [doccano_record(text, spans, {"entities": [], "relations": []}) for text, spans in cases],
        [one | {"annotations": one["predictions"]} for one in tasks],
    ]
    for export in exports:
        texts, notices = read(save(export))
        assert ([(text.text, text.spans) for text in texts], notices) == (cases, [])
    for text in texts:
        sentences = tagged_sentences(text, split(text.text))
        assert "".join(word for s in sentences for word in s.words) == "".join(text.text.split())
        found = [("".join(s.words[start:end]), label) for s in sentences for label, start, end in spans_of(s.tags)]
        assert found == [("".join(text.text[start:end].split()), label) for start, end, label in text.spans]


def test_doccano_records_keep_their_keys():
    assert doccano_record("a", "good", {"id": 3, "text": "a", "label": []}) == {"id": 3, "text": "a", "label": ["good"]}
    assert doccano_record("🙂 a", [CharacterSpan(2, 3, "X")], {})["label"] == [[3, 4, "X"]]
    assert doccano_record("a", "good", {"cats": [], "entities": []}) == {"cats": ["good"], "entities": [], "text": "a"}


def test_label_studio_tasks_keep_their_data_and_names():
    spans, done = [CharacterSpan(0, 4, "PER")], task(annotation(PORTO))
    result = {"id": "deeplo0", "from_name": "ner", "to_name": "doc", "type": "labels", "value": INES}
    expected = {"data": done["data"], "predictions": [{"model_version": "deeplo", "score": 0.25, "result": [result]}]}
    assert label_studio_task(TEXT, spans, 0.25, task(), label_studio_names([task(), done], spans=True)) == expected
    written = label_studio_task(TEXT, "good", 0.5, {"year": 1901}, label_studio_names([{}], spans=False))
    [result] = written["predictions"][0]["result"]
    assert written["data"] == {"year": 1901, "text": TEXT}
    assert (result["from_name"], result["to_name"], result["value"]) == ("sentiment", "text", {"choices": ["good"]})
