"""The tools with formats of their own: brat and WebAnno."""

import pytest

from deeplo.core.errors import InputError
from deeplo.core.read_options import ReadOptions
from deeplo.formats.annotation_tools import read_annotated, tagged_sentences, tool_format


@pytest.fixture
def folder(tmp_path):
    def save(files):
        for name, content in files.items():
            path = tmp_path / "corpus" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode())
        return tmp_path / "corpus"

    return save


def read(path, bio=True, **keys):
    options = ReadOptions(**keys)
    return read_annotated(path, tool_format(path, options), options, bio)[0]


def marked(path, **keys):
    texts = read(path, **keys)
    return [None if t.spans is None else [(t.text[start:end], label) for start, end, label in t.spans] for t in texts]


def refusal(path, **keys):
    with pytest.raises(InputError) as caught:
        read(path, **keys)
    return caught.value


def by_line(text):
    return [[(text.index(word), text.index(word) + len(word)) for word in line.split()] for line in text.splitlines()]


def test_a_brat_folder(folder):
    others = (
        "R1\tSaw Arg1:T1 Arg2:T2\nE1\tTrip:T2\nA1\tSure E1\nN1\tReference T1 db:1\tx\n#1\tNote T1\tok\n*\tEquiv T1 T2\n"
    )
    path = folder(
        {
            "b/doc2.txt": "Ines saw\nPorto",
            "b/doc2.ann": f"T1\tPER 0 4\tInes\nT2\tLOC 9 14\tPorto\n\n{others}",
            "b/doc10.txt": "not seen yet",
            "b/._doc2.ann": "\x00",
            "annotation.conf": "[entities]",
        }
    )
    assert marked(path) == [[("Ines", "PER"), ("Porto", "LOC")], None]
    [text] = read(path / "b/doc2.ann")
    assert text.path == path / "b/doc2.txt"
    assert [sentence.lines for sentence in tagged_sentences(text, by_line(text.text))] == [[1, 1], [2]]


@pytest.mark.parametrize(
    ("text", "start"),
    [("a\r\nb\r\nInes.", 6), ("a\r\nb\r\nInes.", 4), ("\ufeffa Ines.", 3), ("\ufeffa Ines.", 2), ("🙂 Ines.", 3)],
)
def test_brat_offsets_follow_the_quote(folder, text, start):
    path = folder({"a.txt": text, "a.ann": f"\ufeffT1\tPER {start} {start + 4}\tInes\r\n"})
    assert marked(path) == [[("Ines", "PER")]]


def test_brat_spans_in_parts(folder):
    spans = "T1\tLOC 0 5;16 21\tNorth Korea\nT2\tPER 22 26;27 31\tInes Lima\n"
    path = folder({"a.txt": "North and South Korea Ines\nLima", "a.ann": spans})
    assert marked(path) == [[("North", "LOC"), ("Korea", "LOC"), ("Ines\nLima", "PER")]]


@pytest.mark.parametrize("line", ["T2\tLOC 4 9\tPorto", "T2\tLOC 9 99\tPorto", "T2\tLOC nine\tPorto", "Porto"])
def test_a_bad_brat_line_is_named(folder, line):
    path = folder({"a.txt": "Ines saw Porto", "a.ann": f"T1\tPER 0 4\tInes\n{line}\n"})
    error = refusal(path)
    assert (error.file, error.line) == (str(path / "a.ann"), 2)


def test_brat_annotations_without_their_text(folder):
    path = folder({"a.ann": "T1\tPER 0 4\tInes\n"})
    assert refusal(path).file == str(path / "a.ann")


def test_a_long_text_with_an_empty_ann_file_is_unlabelled(folder):
    files = {"a.txt": "Ines saw it", "a.ann": "T1\tPER 0 4\tInes", "b.txt": "Rain.", "c.txt": "Rain fell. " * 20}
    path = folder(files | {"b.ann": "", "c.ann": ""})
    assert marked(path) == [[("Ines", "PER")], [], None]
    assert marked(path, format="brat:complete") == [[("Ines", "PER")], [], []]


LAYERS = """#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue|coarseValue
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value
#T_SP=webanno.custom.Doubt|
#T_RL=webanno.custom.Link|kind|BT_webanno.custom.Doubt


#Sentence.id=s1
#Text=🙂 Rua Ines
#Text=Lima, 🙂Portos
1-1 0-2 🙂 SYM * _ _ * _ _
1-2 3-6 Rua N * *[1] LOC[1] _ _ _
1-3 7-11 Ines N * *[1]|*[2] LOC[1]|PER[2] _ _ _
1-4 12-16 Lima N * *[1]|*[2] LOC[1]|PER[2] _ _ _
1-5 16-17 , P * _ _ _ _ _
1-6 18-26 🙂Portos N * _ _ _ _ _
1-6.1 20-25 Porto _ _ * A\\_B\\|C\\[3\\] _ _ _

#Text=St.
2-1 27-30 St. N * *[3] LOC[3] _ _ _

#Text=Kilda a_b
3-1 31-36 Kilda N * *[3] LOC[3] _ _ _
3-2 37-40 a\\_b _ _ _ _ _ _ _

#Text=Who
4-1 41-44 Who N * * * _ _ _
"""


def webanno(content):
    return "\n".join(line if line.startswith("#") else line.replace(" ", "\t") for line in content.split("\n"))


@pytest.fixture
def layers(folder):
    return folder({"a.tsv": webanno(LAYERS.replace("_\n", "_ \r\n"))}) / "a.tsv"


def test_webanno_named_entities(layers):
    assert marked(layers) == [[("Rua Ines Lima", "LOC"), ("Porto", "A_B|C[3]")], [("St. Kilda", "LOC")], None]
    assert marked(layers.parent) == marked(layers)
    sentences = [sentence for text in read(layers) for sentence in tagged_sentences(text, [text.tokens])]
    assert [(sentence.words, sentence.lines[0]) for sentence in sentences] == [
        (["🙂", "Rua", "Ines", "Lima", ",", "🙂", "Porto", "s"], 11),
        (["St.", "Kilda", "a_b"], 20),
        (["Who"], 27),
    ]


def test_webanno_layers_are_chosen_by_name(layers):
    for name in ("value", "namedentity", "NamedEntity.value", 7):
        assert marked(layers, label_column=name) == marked(layers)
    assert marked(layers, label_column="Doubt")[0] == [("🙂", "Doubt")]
    assert refusal(layers, label_column="Dout").key == "dataset.label_column"


def test_webanno_parts_of_speech(layers):
    sentences = [s for text in read(layers, bio=False) for s in tagged_sentences(text, [text.tokens], bio=False)]
    assert [sentence.tags for sentence in sentences] == [["SYM", "N", "N", "N", "P", "N"], ["N"], [], ["N"]]


def test_two_custom_webanno_layers_need_a_choice(folder):
    content = "#FORMAT=WebAnno TSV 3.2\n#T_SP=x.Name|kind\n#T_SP=x.Role|kind\n\n1-1 0-4 Ines PER agent\n"
    path = folder({"a.tsv": webanno(content)}) / "a.tsv"
    error = refusal(path)
    assert error.key == "dataset.label_column"
    assert "Name.kind" in error.message
    assert "Role.kind" in error.message
    assert marked(path, label_column="Role") == [[("Ines", "agent")]]


def test_a_webanno_document_without_the_layer_is_unlabelled(folder, layers):
    path = folder({"b.tsv": webanno("#FORMAT=WebAnno TSV 3.3\n\n\n#Text=Rain\n1-1 0-4 Rain \n")})
    assert marked(path / "b.tsv") == [None]
    assert marked(path) == [*marked(layers), None]


@pytest.mark.parametrize("row", ["1-2 5-8 saw", "1-2 saw _", "1-1.1 2-9 es PER"])
def test_a_bad_webanno_row_is_named(folder, row):
    path = folder({"a.tsv": webanno(f"#FORMAT=WebAnno TSV 3.3\n#T_SP=x.Name|value\n\n1-1 0-4 Ines PER\n{row}\n")})
    assert refusal(path / "a.tsv").line == 5
