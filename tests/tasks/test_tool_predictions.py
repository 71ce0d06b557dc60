"""Training on what annotation tools export, and predicting files for them to import."""

import json
from pathlib import Path

import pytest
import regex

from deeplo.api.tool_predictions import annotate_for_tool
from deeplo.core.examples import Prediction
from deeplo.core.read_options import ReadOptions
from deeplo.core.segmentation import Segmented, Segmenter
from deeplo.tasks import task_named

NAMES = {"Ines": "B-PER", "Lima": "I-PER", "E\u0301vora": "B-LOC", "\xc9vora": "B-LOC", "el": "B-LOC", "Paso": "I-LOC"}
TEXT = "🙂  Ines Lima left.  E\u0301vora, then."
OUTPUTS = {"doccano": "out.jsonl", "label_studio": "out.json"}
NER = task_named("ner")


def look_up(examples):
    return (Prediction(tuple(NAMES.get(word, "O") for word in example.input), 0.5) for example in examples)


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def predicted(source, tool, task=NER):
    output = Path(source).with_name(OUTPUTS[tool])
    annotate_for_tool(tool, task, look_up, Path(source), output, ReadOptions())
    content = output.read_text("utf-8")
    return json.loads(content) if tool == "label_studio" else list(map(json.loads, content.splitlines()))


@pytest.mark.parametrize(
    ("name", "content", "kept"),
    [
        ("a.txt", f"\n{TEXT}\n", {}),
        ("a.csv", f'id,text\n7,"{TEXT}"\n', {"id": "7"}),
        ("a.jsonl", lines({"id": 7, "text": TEXT, "meta": {"year": 1901}}), {"id": 7, "meta": {"year": 1901}}),
        ("a.jsonl", lines({"text": TEXT, "label": [[5, 7, "X"]], "Comments": []}), {"Comments": []}),
        ("a.jsonl", lines({"text": TEXT, "_view_id": "ner", "answer": "reject", "meta": {"n": 1}}), {"meta": {"n": 1}}),
        ("a.json", json.dumps([{"data": {"text": TEXT, "page": 3}}]), {"page": 3}),
    ],
)
def test_offsets_point_into_the_original_text(write, name, content, kept):
    source = write(name, content)
    assert predicted(source, "doccano") == [{**kept, "text": TEXT, "label": [[4, 13, "PER"], [21, 27, "LOC"]]}]
    [task] = predicted(source, "label_studio")
    [prediction] = task["predictions"]
    assert task["data"].items() >= {**kept, "text": TEXT}.items()
    assert prediction["score"] == 0.25  # two sentences
    assert [region["value"] for region in prediction["result"]] == [
        {"start": 3, "end": 12, "text": "Ines Lima", "labels": ["PER"]},
        {"start": 20, "end": 26, "text": "E\u0301vora", "labels": ["LOC"]},
    ]
    for output in OUTPUTS.values():
        examples = NER.read(Path(source).with_name(output), ReadOptions(), "train").examples
        assert [example.label for example in examples] == [("O", "B-PER", "I-PER", "O", "O"), ("B-LOC", "O", "O", "O")]


@pytest.mark.parametrize(
    ("name", "content"), [("a.tsv", "Ines\tO\nleft.\tO\n\n"), ("a.jsonl", lines({"tokens": ["Ines", "left."]}))]
)
def test_given_tokens_are_joined_with_spaces(write, name, content):
    assert predicted(write(name, content), "doccano") == [{"text": "Ines left.", "label": [[0, 4, "PER"]]}]


def test_a_span_covers_the_whole_of_a_contraction(write):
    segmenter = Segmenter.learn([Segmented(["viene", "del", "mar"], None, {1: ("de", "el")})])
    task = NER.with_settings({"segmenter": segmenter.as_json()})
    source = write("a.jsonl", lines({"text": "viene del Paso", "label": [], "Comments": []}))
    assert predicted(source, "doccano", task)[0]["label"] == [[6, 14, "LOC"]]
    assert task.read_unlabelled(Path(source), ReadOptions(), "pool").examples[0].input == ("viene", "de", "el", "Paso")


@pytest.mark.parametrize(
    ("text", "span", "new"), [("ฉันไปลาวมา", [5, 8], "เขาไปพม่า"), ("去北京了", [1, 3], "他在カナダです")]
)
def test_spans_do_not_shape_the_tokens_of_a_script_without_spaces(write, text, span, new):
    source = write(
        "a.jsonl", lines({"text": text, "label": [[*span, "LOC"]]}, {"text": text, "label": [[0, span[1], "X"]]})
    )
    corpus = NER.read(Path(source), ReadOptions(), "train")
    assert corpus.examples[0].input == corpus.examples[1].input == tuple(regex.findall(r"\X", text))
    assert NER.trained_on(corpus).example("", new).input == tuple(regex.findall(r"\X", new))


def test_each_file_of_a_folder_is_one_document(tmp_path):
    rows = "#FORMAT=WebAnno TSV 3.3\n#T_SP=x.Name|value\n\n1-1\t0-4\tInes\tPER\n\n2-1\t5-9\tRain\t_\n"
    for name in ("a.tsv", "b.tsv"):
        (tmp_path / name).write_text(rows)
    first, second, third, fourth = (each.document for each in NER.read(tmp_path, ReadOptions(), "train").examples)
    assert first == second != third == fourth


def test_classes_go_to_both_tools_and_read_back(deeplo, write):
    write(
        "train.csv", "text,label\n" + "".join(f"fine {w},good\nawful {w},bad\n" for w in ("tea", "day", "bus", "inn"))
    )
    write("new.csv", "id,review\n1,a fine film\n2,an awful film\n3,so very fine\n")
    run = deeplo("task=classification", "dataset.train=train.csv", "--json").runs[0]["path"]
    predict = ("predict", f"run={run}", "input=new.csv", "--json")
    for tool, output in OUTPUTS.items():
        assert deeplo(*predict, f"output={output}", f"output_format={tool}").json["counts"] == {"examples": 3}
        examples = task_named("classification").read(Path(output), ReadOptions(), "train").examples
        assert [(each.input, each.label) for each in examples[:2]] == [
            ("a fine film", "good"),
            ("an awful film", "bad"),
        ]
    first = json.loads(Path("out.jsonl").read_text().splitlines()[0])
    assert first == {"id": "1", "text": "a fine film", "label": ["good"]}
    assert json.loads(Path("out.json").read_text())[1]["predictions"][0]["result"][0]["value"] == {"choices": ["bad"]}
    assert deeplo(*predict, "output=x.jsonl", "output_format=docano").json["error"]["key"] == "output_format"
    assert deeplo(*predict, "output=x.csv", "output_format=doccano").json["error"]["key"] == "output"
