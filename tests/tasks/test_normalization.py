import contextlib
import json

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deeplo.core.errors import InputError
from deeplo.core.examples import Prediction
from deeplo.core.read_options import ReadOptions
from deeplo.core.records import Records
from deeplo.formats.tables.table_output import table_output
from deeplo.tasks.normalization.task import Normalization

TASK = Normalization()
PAIRS = [("vnd", "und"), ("ſo", "so"), ("zuo dem", "zum")]
TSV = "vnd\tund\nſo\tso\nzuo dem\tzum\n"
CONLLU = (
    "# text = zum Festen\n"
    "1-2\tzum\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "1\tzu\tzu\tADP\t_\t_\t3\tcase\t_\t_\n"
    "2\tdem\tder\tDET\t_\t_\t3\tdet\t_\t_\n"
    "2.1\t_\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "3\tFesten\tFest\tNOUN\t_\t_\t0\troot\t_\tSpaceAfter=No\n\n"
)
WORDS = st.text("ab ſé漢\"',;#=-0", min_size=1, max_size=5).map(str.strip).filter(bool)


def read(path, **options):
    return [(example.input, example.label) for example in TASK.read(path, ReadOptions(**options), "train").examples]


def v_to_u(examples):
    return (Prediction(example.input.replace("v", "u"), 0.5) for example in examples)


def shout(examples):
    return (Prediction(example.input.upper(), 0.5) for example in examples)


@pytest.fixture
def annotate(write, tmp_path):
    def annotate(text, source="in.txt", output="out.txt", predict=v_to_u, **options):
        TASK.annotate(predict, write(source, text), tmp_path / output, ReadOptions(**options))
        return tmp_path / output if output.endswith(".xlsx") else (tmp_path / output).read_bytes().decode()

    return annotate


def test_scores():
    gold = [TASK.example("", *pair) for pair in [("a", "ab"), ("b", "cd"), ("c", "é"), ("d", "xyz")]]
    predicted = [Prediction(label, 1) for label in ("ab", "c", "e\u0301", "xyz")]
    records = Records(TASK.records(gold, predicted, train=gold[:2]))
    assert TASK.score(records) == {"accuracy": 0.75, "seen_accuracy": 0.5, "unseen_accuracy": 1, "cer": 1 / 8}
    weighted = TASK.score(records, np.array([0, 2.0, 0, 0]))
    assert weighted == {"accuracy": 0, "seen_accuracy": 0, "unseen_accuracy": None, "cer": 0.5}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", TSV),
        ("a.txt", "\ufeff" + TSV.replace("\n", "\r\n").rstrip()),
        ("a.txt", TSV.encode("utf-16")),
        ("a.tsv", "\nvnd \t und\n\t\nſo\tso\n\nzuo dem\tzum\n\n"),
        ("a.csv", 'vnd,und\nſo,so\n"zuo dem",zum\n'),
        ("a.csv", "My words;\n;\nModern;ORIGINAL\nund;vnd\n;\nso;ſo\nzum;zuo dem\n"),
        ("a.csv", "1,vnd,und\n2,ſo,so\n3,zuo dem,zum\n"),
        ("a.jsonl", "".join(json.dumps({"target": label, "source": word}) + "\n" for word, label in PAIRS)),
    ],
)
def test_files_as_people_save_them(write, name, content):
    assert read(write(name, content)) == PAIRS


@pytest.mark.parametrize(
    ("content", "pairs"),
    [
        ("vnd  und\n\nſo so\n", PAIRS[:2]),
        ('"\t"\nvnd\tund\n"\t"\n', [('"', '"'), PAIRS[0], ('"', '"')]),
        ('"oh\toh\nno\tno\n', [('"oh', "oh"), ("no", "no")]),
        ("#\t#\n#rain\train\n", [("#", "#"), ("#rain", "rain")]),
        ("null,NA\nnan,None\n01,1\n", [("null", "NA"), ("nan", "None"), ("01", "1")]),
        ("e\u0301\te\u0301\n", [("é", "é")]),
        ("\u00a0\t_\na\tb\n", [("\u00a0", "_"), ("a", "b")]),
        (CONLLU, [("zu", "zu"), ("dem", "der"), ("Festen", "Fest")]),
    ],
)
def test_words_are_read_as_typed(write, content, pairs):
    assert read(write("pairs.txt", content)) == pairs


def test_columns_can_be_named(write):
    path = write("forms.txt", "go\twent\tV;PST\nbe\twas\tV;PST\n")
    assert read(path, text_column=2, label_column=1) == [("went", "go"), ("was", "be")]
    with pytest.raises(InputError, match=r"dataset\.label_column"):
        read(path)


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.tsv", "vnd\tund\nſo so\nim\tihm\n", 2),
        ("a.tsv", "vnd\tund\nſo\tso\tx\nim\tihm\n", 2),
        ("a.txt", "vnd und\nzuo dem zum\nim ihm\n", 2),
        ("a.txt", "vnd\nſo\n", 1),
        ("a.tsv", f"vnd\tund\n{'a' * 101}\tb\n", 2),
        ("a.csv", 'vnd,und\n"ſo\nim",so\n', 2),
        ("a.jsonl", '{"input": ["vnd"], "label": ["und"]}\n', 1),
        ("a.conllu", "1\tzu\t_\tADP\t_\t_\t_\t_\t_\t_\n", 1),
        ("a.tsv", "", None),
    ],
)
def test_a_broken_file_names_its_line(write, name, content, line):
    with pytest.raises(InputError) as raised:
        read(path := write(name, content))
    assert (raised.value.file, raised.value.line) == (str(path), line)


def test_a_pair_with_an_empty_side_is_reported_and_nothing_shifts(write):
    path = write("a.tsv", "vnd\tund\n\t,\nlost\t\nſo\tso\n")
    assert read(path) == PAIRS[:2]
    corpus = TASK.read(path, ReadOptions(), "train")
    assert [(example.input, example.labels) for example in corpus.unlabelled] == [("lost", {})]
    assert sorted(notice.line for notice in corpus.notices) == [2, 3]


@pytest.mark.parametrize(
    ("content", "groups"), [((TSV + "\t\n") * 12, 12), (TSV * 12, 36), (TSV * 11 + "\n" + TSV, 36)]
)
def test_pairs_are_grouped_by_sentence_and_never_by_word(write, content, groups):
    assert len({example.group for example in TASK.read(write("a.tsv", content), ReadOptions(), "a").examples}) == groups


@pytest.mark.parametrize("extension", [".tsv", ".csv", ".jsonl"])
@given(pairs=st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=4))
def test_write_then_read_is_the_identity(tmp_path, extension, pairs):
    with table_output(tmp_path / f"a{extension}", ["input", "prediction"]) as write_row:
        for pair in pairs:
            write_row(pair)
    assert read(tmp_path / f"a{extension}") == pairs


@given(st.binary(max_size=30) | st.text('a1 \t\n,;"{}#', max_size=30).map(str.encode), st.sampled_from(["txt", "csv"]))
def test_any_bytes_give_examples_or_a_clear_error(write, content, extension):
    for reader in (TASK.read, TASK.read_unlabelled):
        with contextlib.suppress(InputError):
            assert all(each.input for each in reader(write(f"a.{extension}", content), ReadOptions(), "a").examples)


def test_running_text_keeps_its_layout(annotate):
    text = "  vnd,  (ſo)\tvnd/vns--l'vn 1523 www.vnd.de\n\n \ncafe\u0301\u00a0vn <v>\n"
    assert annotate(text) == "  und,  (ſo)\tund/uns--l'un 1523 www.vnd.de\n\n \ncafe\u0301\u00a0un <u>\n"


@given(st.text("av\u0364 .-'&1\n\u2028漢", max_size=30))
def test_only_words_change(annotate, text):
    text = f"a\n{text}\n"
    assert annotate(text, format="text") == text.replace("v", "u")


def test_with_tokenize_spaces_marks_reach_the_model(annotate):
    def expand(examples):
        return (Prediction({"&": "und"}.get(example.input, example.input), 1) for example in examples)

    assert annotate("a & b\n", predict=expand) == "a & b\n"
    assert annotate("a & b\n", predict=expand, tokenize="spaces") == "a und b\n"


def test_running_text_is_split_as_the_training_words_are(write):
    plain = [f"w{first}{second}" for first in "abcdefghij" for second in "abcdef"]
    words = [*plain, "ka:", "tu:m", "&", "etc.", "Sr.", "waa,", "y+t", ",", "."]
    train = TASK.corpus("train", [(word, word) for word in words])
    task = TASK.with_settings(json.loads(json.dumps(TASK.trained_on(train).settings())))
    text = write("a.txt", "be: & waa, (Y+t etc.), a+b end.\n")
    found = [example.input for example in task.read_unlabelled(text, ReadOptions(), "a").examples]
    assert found == ["be:", "&", "waa", "Y+t", "etc.", "a", "b", "end"]
    assert TASK.with_settings({}) == TASK


def test_json_lines_line_up_with_the_input(annotate):
    assert list(map(json.loads, annotate("hi vn.\n\nbye\n", output="out.jsonl").splitlines())) == [
        {"input": "hi vn.", "prediction": "hi un.", "confidence": 0.25},
        {"input": "", "prediction": "", "confidence": 1},
        {"input": "bye", "prediction": "bye", "confidence": 0.5},
    ]


@pytest.mark.parametrize("extension", [".tsv", ".csv", ".xlsx", ".conllu"])
def test_predictions_for_text_can_be_trained_on(annotate, tmp_path, extension):
    annotate('vnd, "ſo\nvns\n', output=f"out{extension}")
    assert read(tmp_path / f"out{extension}") == [("vnd", "und"), (",", ","), ('"', '"'), ("ſo", "ſo"), ("vns", "uns")]


def test_a_table_keeps_its_other_columns_and_a_cell_is_one_word(annotate):
    output = annotate("page,word\n3,zuo vns.\n,\n4,vnd\n", "in.csv", "out.csv", shout)
    assert output == "page,word,prediction,confidence\n3,zuo vns.,ZUO VNS.,0.5\n,,,\n4,vnd,VND,0.5\n"


def test_cells_that_hold_sentences_are_running_text(annotate):
    output = annotate("text\nvnd a b c.\n", "in.csv", "out.jsonl")
    assert json.loads(output) == {"input": "vnd a b c.", "prediction": "und a b c.", "confidence": 0.0625}


def test_a_formula_stays_text(annotate):
    cell = openpyxl.load_workbook(annotate("word\n=1+1\n", "in.tsv", "out.xlsx")).active["B2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_conllu_changes_only_in_its_lemmas(annotate):
    expected = CONLLU.replace("zu\tADP", "ZU\tADP").replace("\tder\t", "\tDEM\t").replace("\tFest\t", "\tFESTEN\t")
    assert annotate(CONLLU, "in.conllu", "out.conllu", shout) == expected


def test_an_overlong_word_is_left_and_reported(write, tmp_path):
    annotated = TASK.annotate(v_to_u, write("in.txt", f"vn\n{'v' * 101}\n"), tmp_path / "out.txt", ReadOptions())
    assert (tmp_path / "out.txt").read_text() == f"un\n{'v' * 101}\n"
    assert (annotated.counts, [notice.line for notice in annotated.notices]) == ({"examples": 1}, [2])


def test_unlabelled_text_gives_its_words(write):
    corpus = TASK.read_unlabelled(write("raw.txt", "vnd, ſo 12\n\nvnd\n"), ReadOptions(), "pool")
    assert [(each.input, each.labels, each.line) for each in corpus.examples] == [
        ("vnd", {}, 1),
        ("ſo", {}, 1),
        ("vnd", {}, 3),
    ]


def test_from_pairs_to_normalized_text(deeplo, write, tmp_path):
    pairs = "".join(f"v{a}{b}\tu{a}{b}\n" for a in "nmlrs" for b in "aeiod")
    (run,) = deeplo("task=normalization", f"dataset.train={write('pairs.tsv', pairs)}", "--json").runs
    assert (run["choices"]["model"], run["metrics"]["dev"]["accuracy"]) == ("rewrite", 1)
    write("old.txt", "Vnd þe, VNS!\n\nbye")
    assert deeplo("predict", f"run={run['path']}", "input=old.txt", "output=new.txt").status == 0
    assert (tmp_path / "new.txt").read_text() == "Und þe, UNS!\n\nbye\n"


@pytest.mark.parametrize(
    ("head", "template"),
    [
        ("Original spelling;Modern spelling", "{0};{1}"),
        ("Modern form;Old form", "{1};{0}"),
        ("Modern;Handschrift", "{1};{0}"),
        ("Historisch;Normalisiert", "{0};{1}"),
        ("Source;Word;Modern", "Letter;{0};{1}"),
        ("Original;Spelling;Modern", "Letter;{0};{1}"),
        ("Folio;Handschrift;Modern", "1r;{0};{1}"),
    ],
)
def test_headers_of_an_edition(write, head, template):
    assert read(write("a.csv", "\n".join([head, *(template.format(*pair) for pair in PAIRS)]))) == PAIRS


def test_pairs_that_look_like_a_header(write):
    pairs = [("Olde", "Old"), *PAIRS, ("old", "new"), ("thun", "tun")]
    assert read(write("a.tsv", "".join(f"{word}\t{label}\n" for word, label in pairs))) == pairs


def test_folios_and_line_numbers_are_not_the_words_to_normalize(annotate):
    assert annotate("1r,vnd\n1r,vp\n1v,vs\n", "in.csv") == "und\nup\nus\n"
    assert annotate("1\tvnd\n1\tvp\n") == "und\nup\n"
    assert annotate("Source,Wort\nLetter,vnd\nLetter,vp\nLetter,vs\n", "in.csv") == "und\nup\nus\n"


def test_numbered_verse_under_a_heading_loses_nothing(annotate):
    assert annotate("Of love\n1\tHave you\n2\tvs\n") == "Of loue\n1\tHaue you\n2\tus\n"


def test_rich_text_is_refused(annotate):
    with pytest.raises(InputError, match="RTF"):
        annotate("{\\rtf1\\ansi vnd}")
