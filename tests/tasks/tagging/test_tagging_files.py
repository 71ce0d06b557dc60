import json

import conllu
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deeplo.core import limits
from deeplo.core.errors import InputError
from deeplo.core.examples import Prediction
from deeplo.core.read_options import ReadOptions
from deeplo.core.records import Records
from deeplo.core.spans import spans_of
from deeplo.tasks.tagging.ner import NamedEntities
from deeplo.tasks.tagging.pos import PartsOfSpeech

POS, NER = PartsOfSpeech(), NamedEntities()
SENTENCES = [(("Zoë", "saw", ","), ("B-PER", "O", "O")), (('"', "Oslo"), ("O", "B-LOC"))]
TREEBANK = """\
# newdoc id = a
# text = x = y
1-2\tzum\t_\t_\t_\t_\t_\t_\t_\t_
1\tzu\tzu\tADP\tAPPR\t_\t3\tcase\t_\t_
2\tdem\tder\tDET\tART\tCase=Dat\t3\tdet\t_\t_
2.1\t_\t_\t_\t_\t_\t_\t_\t3:dep\t_
3\tFest\tFest\tNOUN\tNN\t_\t0\troot\t_\tSpaceAfter=No|NER=B-EVENT

1\t"\t"\tPUNCT\t$(\t_\t2\tpunct\t_\t_
2\tHà Nội\t_\tPROPN\tNE\t_\t0\troot\t_\tNER=B-LOC
3\t#\t#\tSYM\tXY\t_\t2\tdep\t_\t_

"""


def read(task, path, **options):
    return [(example.input, example.label) for example in task.read(path, ReadOptions(**options), "train").examples]


def annotate(task, source, name, tag="X", **options):
    def predict(examples):
        return (Prediction((tag,) * len(example.input), 0.5) for example in examples)

    task.annotate(predict, source, output := source.with_name(name), ReadOptions(**options))
    return output


@pytest.mark.parametrize("column", ["upos", "xpos"])
def test_conllu_is_read_as_the_conllu_library_reads_it(write, column):
    words = [[token for token in sentence if isinstance(token["id"], int)] for sentence in conllu.parse(TREEBANK)]
    expected = [tuple(tuple(token[key] for token in each) for key in ("form", column)) for each in words]
    assert read(POS, write("a.txt", TREEBANK), label_column=column) == expected
    assert len(expected[0][0]) == 3


def test_conllu_that_a_spreadsheet_has_saved(write):
    saved = TREEBANK.replace('"', '""""').replace("x = y", "x = y" + "\t" * 9).replace("\n\n", "\n" + "\t" * 9 + "\n")
    path = write("a.txt", saved.replace("\n", "\r\n"), "utf-16")
    assert read(POS, path) == read(POS, write("a.conllu", TREEBANK))


@pytest.mark.parametrize(("task", "tag", "column"), [(POS, "X", 3), (NER, "B-X", 9)])
def test_predict_changes_only_the_tags_in_conllu(write, task, tag, column):
    output = annotate(task, write("in.conllu", TREEBANK), "out.conllu", tag)
    for before, after in zip(TREEBANK.split("\n"), output.read_text().split("\n"), strict=True):
        old, new = before.split("\t"), after.split("\t")
        if old[0].isdigit():
            assert tag in new[column]
            old[column] = new[column]
        assert old == new
    assert [tags for _, tags in read(task, output)] == [(tag,) * 3] * 2
    assert conllu.parse(output.read_text())[0][-1]["misc"]["SpaceAfter"] == "No"


def test_running_text_becomes_conllu_that_the_library_reads(write):
    output = annotate(POS, write("in.txt", "Hi, you.\n"), "out.conllu")
    (sentence,) = conllu.parse(output.read_text())
    assert [(token["form"], token["upos"]) for token in sentence] == [(word, "X") for word in ("Hi", ",", "you", ".")]
    assert sentence.metadata["text"] == "Hi, you."


@pytest.mark.parametrize(
    "content",
    [
        'Zoë\tB-PER\nsaw\tO\n,\tO\n\n"\tO\nOslo\tB-LOC',
        'Zoë\tB-PER\nsaw\tO\n,\tO\n\t\n"\tO\nOslo\tB-LOC\n\t\n',
        'Zoe\u0308\tB-PER\r\nsaw\tO \r\n,\tO\r\n\r\n\r\n"\tO\r\nOslo\tB-LOC\r\n'.encode("utf-8-sig"),
        'Zoë\tB-PER\r\nsaw\tO\r\n","\tO\r\n\t\r\n""""\tO\r\nOslo\tB-LOC\r\n'.encode("utf-16"),
        'Zoë B-PER\nsaw O\n, O\n\n" O\nOslo B-LOC\n',
        '-DOCSTART- -X- O O\n\nZoë N I-NP I-PER\nsaw V I-VP O\n, , O O\n\n" " O O\nOslo N I-NP I-LOC\n',
        '# sent_id = 1\n1\tZoë\tB-PER\t-\n2\tsaw\tO\t-\n3\t,\tO\t-\n\n1\t"\tO\t-\n2\tOslo\tB-LOC\t-\n',
        'B-PER\tZoë\nO\tsaw\nO\t,\n\nO\t"\nB-LOC\tOslo\n',
        'Zoë,B-PER\nsaw,O\n",",O\n,\n"""",O\nOslo,B-LOC\n',
        'Names;\n\nLABEL;Token\nB-PER;Zoë\nO;saw\nO;,\n;\nO;""""\nB-LOC;Oslo\n',
        'sentence,word,tag\n1,Zoë,B-PER\n\n1.0,saw,O\n1,",",O\n2,"""",O\n2,Oslo,B-LOC\n',
        'Sentence #,Word,Tag\nSentence: 1,Zoë,B-PER\n,saw,O\n,",",O\nSentence: 2,"""",O\n,Oslo,B-LOC\n',
        '1,Zoë,B-PER\n1,saw,O\n1,",",O\n2,"""",O\n2,Oslo,B-LOC\n',
        '1,Zoë,B-PER\n2,saw,O\n3,",",O\n1,"""",O\n2,Oslo,B-LOC\n',
        'sentence\ttags\nZoë saw ,\tB-PER O O\n" Oslo\tO B-LOC\n',
        'Zoë saw ,\tB-PER O O\n" Oslo\tO B-LOC\n',
        "tokens\ttags\n" + "".join(f"{list(words)}\t{list(tags)}\n" for words, tags in SENTENCES),
        "".join(json.dumps({"id": 1, "ner_tags": tags, "tokens": words}) + "\n" for words, tags in SENTENCES),
        "".join(json.dumps({"text": " ".join(words), "labels": tags}) + "\n" for words, tags in SENTENCES),
    ],
    ids=range(19),
)
def test_files_as_people_save_them(write, content):
    assert read(NER, write("a.txt", content)) == SENTENCES


def test_a_workbook_with_empty_rows_between_sentences(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Batch 1"], ["Wort", "Wortart"], ["NA", "X"], [12, "NUM"], [], ["=", "X"], [3, "NUM"], ["a", "X"]]:
        book.active.append(row)
    book.save(path := tmp_path / "a.xlsx")
    assert read(POS, path) == [(("NA", "12"), ("X", "NUM")), (("=", "3", "a"), ("X", "NUM", "X"))]


@pytest.mark.parametrize(
    "words",
    [("#rain", "#", "Oslo"), ("Hà Nội", "\u00a0", "là"), ("null", "NA", "ſo"), ("word", "text"), ("Hà Nội",)],
)
def test_tokens_that_look_like_something_else(write, words):
    assert read(NER, write("a.tsv", "".join(f"{word}\tO\n" for word in words))) == [(words, ("O",) * len(words))]


@pytest.mark.parametrize(
    ("task", "name", "text", "message"),
    [
        (NER, "a.tsv", "a\tO\nb O\nc\tO\n", ":2: 'b O' has no label"),
        (POS, "a.tsv", "a\tX\nb\n", ":2: 'b' has no label"),
        (POS, "a.txt", "a X\nNew York X\nb X\n", ":2: This line has 3 columns"),
        (NER, "a.tsv", "a\tO\nb\tBPER\nc\tB-PER\n", ":2: 'BPER' is no entity tag"),
        (POS, "a.tsv", "a\tN\tsg\nb\tV\tpl\n", "dataset.label_column=2 for 'N V'"),
        (POS, "a.csv", "sentence,word,tag\nn/a,a,X\n1,b,X\n1,c,X\n1,d,X\n", ":2: 'n/a' is no sentence number"),
        (POS, "a.conllu", TREEBANK.replace("1-2", "01.Feb"), ":3: .*spreadsheet"),
        (POS, "a.jsonl", '{"tokens": ["a", "b"], "tags": ["X"]}\n', ":1: There are 2 words and 1 tags"),
        (POS, "a.txt", "Running prose has no marks\nat all\n", ":[12]: "),
        (POS, "a.tsv", "\n", "no sentence"),
        (POS, "a.tsv", "a\tX\n" * (limits.SENTENCE_TOKENS + 1), ":1: This sentence is over the limit"),
        (POS, "a.tsv", "".join(f"a\tT{n}\n" for n in range(limits.DISTINCT_TAGS + 1)), "2,001 different tags"),
    ],
    ids=range(12),
)
def test_what_cannot_be_read_is_an_error_with_its_place(write, task, name, text, message):
    with pytest.raises(InputError, match=message):
        read(task, write(name, text))


def test_tags_keep_their_case_and_the_clash_is_stated(write):
    corpus = POS.read(write("a.txt", "a\tNoun\nb\tnoun \n"), ReadOptions(), "train")
    assert (corpus.examples[0].label, [notice.line for notice in corpus.notices]) == (("Noun", "noun"), [2])


@pytest.mark.parametrize(
    ("tags", "scheme"),
    [("I-LOC B-LOC O I-PER", "IOB1"), ("S-LOC S-LOC O S-PER", "BIOES"), ("U-LOC U-LOC O U-PER", "BILOU")],
)
def test_the_scheme_is_detected_and_stated(write, tags, scheme):
    corpus = NER.read(write("a.tsv", "".join(f"w\t{tag}\n" for tag in tags.split())), ReadOptions(), "train")
    assert (corpus.facts["scheme"], len(spans_of(corpus.examples[0].label))) == (scheme, 3)


@pytest.mark.parametrize(
    ("gold", "predicted", "f1"), [("B-X E-X B-X E-X", "B-X I-X I-X E-X", 0), ("O B-X", "O I-X", 1)]
)
def test_spans_are_scored_as_conlleval_scores_them(gold, predicted, f1):
    example = NER.example("", gold.split(), tuple(gold.split()))
    assert NER.score(Records(NER.records([example], [Prediction(tuple(predicted.split()), 1.0)])))["f1"] == f1


def test_output_has_a_line_for_each_line_in_the_inputs_spelling(write):
    source = write("in.txt", "hi\n\ncafe\u0301\n")
    assert annotate(POS, source, "out.txt").read_text() == "hi/X\n\ncafe\u0301/X\n"
    rows = [json.loads(line) for line in annotate(POS, source, "out.jsonl").read_text().splitlines()]
    assert [(row["input"], row["prediction"]) for row in rows] == [(["hi"], ["X"]), ([], []), (["cafe\u0301"], ["X"])]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("in.tsv", "We came home.\nGo!\n"),
        ("in.tsv", "We\ncame\nhome\n.\n\nGo\n!\n"),
        ("in.csv", "id,text\n1,We came home.\n2,Go !\n"),
        ("in.csv", "token\nWe\ncame\nhome\n.\n\nGo\n!\n"),
        ("in.jsonl", '{"text": "We came home."}\n{"text": "Go!"}\n'),
        ("in.jsonl", '{"tokens": ["We", "came", "home", "."]}\n{"tokens": ["Go", "!"]}\n'),
    ],
)
def test_untagged_sentences(write, name, text):
    examples = POS.read_unlabelled(write(name, text), ReadOptions(tokenize="punctuation"), "pool").examples
    assert [example.input for example in examples] == [("We", "came", "home", "."), ("Go", "!")]


WORDS = st.text("ab#\"',;=-_ſ漢1{[", min_size=1, max_size=3)


@pytest.mark.parametrize("extension", [".conllu", ".tsv", ".csv", ".xlsx", ".jsonl"])
@settings(max_examples=30)
@given(sentences=st.lists(st.lists(WORDS, min_size=1, max_size=4), min_size=1, max_size=3))
def test_writing_then_reading_is_the_identity(write, extension, sentences):
    sentences = [['"', "a"], *sentences]  # a file whose every quotation mark pairs up may be a spreadsheet's
    source = write("in.jsonl", "".join(json.dumps({"tokens": words}) + "\n" for words in sentences))
    for task, tag in ((POS, "NOUN"), (NER, "B-X")):
        output = annotate(task, source, f"out{extension}", tag)
        assert read(task, output) == [(tuple(words), (tag,) * len(words)) for words in sentences]


PIECES = [*'\t\t\n\n ,"#1aO_[]{}', "B-X", "word", "tag", "sentence", '["a"]', "-DOCSTART-", "\t_" * 8, '"tokens":']


@pytest.mark.parametrize("name", ["a.tsv", "a.csv", "a.conllu", "a.jsonl"])
@given(content=st.binary(max_size=30) | st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_bytes_give_examples_or_an_input_error(write, name, content):
    for reader in (POS.read, NER.read, POS.read_unlabelled):
        try:
            examples = reader(write(name, content), ReadOptions(), "train").examples
        except InputError:
            continue
        assert examples
        assert all(example.input and all(example.input) for example in examples)
        assert reader == POS.read_unlabelled or all(len(each.label) == len(each.input) for each in examples)


TAGGED = [(("a", "and/or", "b"), ("det", "noun", "noun")), (("c", "d", "e", "f"), ("det", "noun", "det", "noun"))]


def token_rows(head, template):
    places = ((s, t, pair) for s, each in enumerate(TAGGED, 1) for t, pair in enumerate(zip(*each, strict=True), 1))
    return head + "".join(template.format(*pair, s=s, t=t, first=s if t == 1 else "") + "\n" for s, t, pair in places)


@pytest.mark.parametrize(
    "content",
    [
        token_rows("Satz;Wort;Wortart\n", "{s};{0};{1}"),
        token_rows("Utterance;Wolof;Category\n", "{first};{0};{1}"),
        token_rows("ID;Word;Gloss;Part of speech\n", "{s}.{t};{0};x{t};{1}"),
        token_rows("Ref;Word;Word class\n", "story-{s};{0};{1}"),
        token_rows("ID;FORM;LEMMA;UPOS\n1-2;ab;_;_\n", "{t};{0};{0};{1}"),
        token_rows("-DOCSTART- -X- O\n", "{0}\t{1}").replace("c\t", "\nc\t"),
        "Wolof;Wortarten\n" + "".join(f"{' '.join(words)};{' '.join(tags)}\n" for words, tags in TAGGED),
        *("".join(" ".join(map(mark.join, zip(*each, strict=True))) + "\n" for each in TAGGED) for mark in "/_"),
    ],
    ids=range(9),
)
def test_sheets_and_texts_of_a_linguist(write, content):
    assert read(POS, write("a.txt", content)) == TAGGED


def test_a_word_without_its_tag_in_tagged_text(write):
    with pytest.raises(InputError, match=":2: 'f' lacks"):
        read(POS, write("a.txt", "a/X b/X c/X\nd/X e/X f\n"))


def test_a_table_without_sentence_breaks_is_refused(write):
    with pytest.raises(InputError, match="where the sentences end"):
        read(POS, write("a.tsv", "a\tX\n" * 200))


@pytest.mark.parametrize("task", [POS, NER])
def test_a_spreadsheets_error_value_is_no_tag(write, task):
    path = write("a.csv", "token;tag\nOslo;B-LOC\nfell;O\n;\nBergen;#N/A\nrose;O\n")
    corpus = task.read(path, ReadOptions(), "train")
    assert [[each.input[0] for each in part] for part in (corpus.examples, corpus.unlabelled)] == [["Oslo"], ["Bergen"]]


def test_lists_as_numpy_prints_them_keep_their_items_apart(write):
    path = write("a.csv", """tokens,pos\n"['it' ""'s""\n 'so']",['PRON' 'AUX' 'ADV']\n"['a', 'b']","['X', 'X']"\n""")
    assert read(POS, path) == [(("it", "'s", "so"), ("PRON", "AUX", "ADV")), (("a", "b"), ("X", "X"))]
