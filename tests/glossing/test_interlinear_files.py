"""Interlinear files are read as their tools write them, and come back unchanged but for the answers."""

import json
import re

import pytest
from lxml import etree

from deeplo import InputError
from deeplo.core.labels.glosses import Candidate, gloss_prediction
from deeplo.core.read_options import ReadOptions
from deeplo.formats.glossing.lexicon import read_lexicon
from deeplo.tasks.glossing.task import Glossing
from manual_files import read_table, write_table

TASK = Glossing()
GUESSES = {"kumlar": ("kum-lar", "dog-PL"), "nesoru": ("ne-soru", "NEG-run"), "pelatmi": ("pelat=mi", "big.house=Q")}

TOOLBOX = """\\_sh v3.0  400  Text

\\id one
\\ref 1
\\tx kumlar    nesoru
\\mb kum -lar  ne-  soru
\\ge dog -PL   NEG- run
\\ps n   -sfx  pfx- v

\\tx pelatkum  té
\\mb pelat kum té
\\ge house dog
\\ft The dogs
do not run.
\\nt keep me

\\ref 2
\\tx nesoru kumlar.
\\ft Again.

\\ref 3
\\tx kumlar nesoru
\\ge a b c""".replace("\n", "\r\n")

FLEX = """\ufeff<?xml version="1.0" encoding="utf-8"?>
<document version="2">
  <interlinear-text guid="t1">
    <item type="title" lang="en">Dogs &amp; more</item>
    <paragraphs><paragraph><phrases>
      <phrase guid="p1" speaker="A">
        <words>
          <word guid="w1"><item type="txt" lang="xx">pelatmi</item><item type="txt" lang="xx-fonipa">pɛlatmi</item>
            <morphemes>
              <morph type="stem" guid="m1"><item type="txt" lang="xx">pelat</item><item type="cf" lang="xx">pelat</item>
                <item type="gls" lang="en">big house</item><item type="gls" lang="fr">maison</item></morph>
              <morph type="enclitic"><item type="txt" lang="xx">=mi</item><item type="gls" lang="en">Q</item>
                <item type="gls" lang="fr">INT</item></morph>
            </morphemes></word>
          <word><item type="punct" lang="xx">?</item></word>
        </words>
        <item type="gls" lang="en">A house?</item>
      </phrase>
      <phrase guid="p2">
        <words>
          <word guid="w2"><item type="txt" lang="xx">pelatmi</item></word>
          <word guid="w3"><item type="txt" lang="xx">kumlar</item><morphemes>
            <morph><item type="txt" lang="xx">kum</item></morph><morph><item type="txt" lang="xx">-lar</item></morph>
          </morphemes></word>
        </words>
      </phrase>
    </phrases></paragraph></paragraphs>
    <languages><language lang="xx" vernacular="true" /><language lang="en" /></languages>
  </interlinear-text>
</document>""".replace("\n", "\r\n")


def guess(examples):
    for example in examples:
        found = (GUESSES.get(word.strip(".?"), (word, "???")) for word in example.input)
        yield gloss_prediction(
            [
                [Candidate(gloss, forms, 0.75), Candidate("other", forms, 0.2)][: 1 + ("?" not in gloss)]
                for forms, gloss in found
            ]
        )


def read(path, **options):
    return TASK.read(path, ReadOptions(**options), "train")


def content(corpus):
    return [(" ".join(e.input), TASK.label_type.to_rows(e.label), e.features["translation"]) for e in corpus.examples]


def predicted(path, name, **options):
    TASK.annotate(guess, path, path.with_name(name), ReadOptions(**options))
    return path.with_name(name)


def test_toolbox_records_wrap_and_line_up_by_hyphens_or_columns(write):
    corpus = read(write("a.db", TOOLBOX, "cp1252"), encoding="cp1252")
    rows = [("kum-lar", "dog-PL"), ("ne-soru", "NEG-run"), ("pelat-kum", "house-dog"), ("té", "")]
    assert content(corpus) == [("kumlar nesoru pelatkum té", rows, "The dogs do not run.")]
    assert [example.input for example in corpus.unlabelled] == [("nesoru", "kumlar.")]
    assert [notice.line for notice in corpus.notices] == [23]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_toolbox_comes_back_in_its_encoding_with_only_the_answers_added(write, encoding):
    output = predicted(write("a.db", TOOLBOX, encoding), "b.db", encoding="cp1252" if encoding == "cp1252" else None)
    expected = TOOLBOX.replace("house dog\r", "house dog ???\r")
    expected = expected.replace("kumlar.\r\n", "kumlar.\r\n\\mb ne-  soru kum -lar\r\n\\ge NEG- run  dog -PL\r\n")
    assert output.read_bytes() == expected.encode(encoding)


def test_the_shared_tasks_empty_gloss_lines_are_filled_and_nothing_is_added(write):
    text = "\\t kumlar - nesoru\n\\g \n\\l Dogs.\n\n\\t nesoru\n\\g mine\n\n"
    assert predicted(write("covered", text), "out.txt").read_text() == text.replace(
        "\\g \n", "\\g dog-PL ??? NEG-run\n"
    )


def test_other_markers_are_named_and_a_misspelt_one_is_refused(write):
    path = write("a.txt", "\\ori kumlar\n\\seg kum-lar\n\\fra chien-PL\n\\ge dog-PL\n")
    corpus = Glossing(morpheme_tier="seg").read(path, ReadOptions(text_column="ori", label_column="fra"), "train")
    assert content(corpus) == [("kumlar", [("kum-lar", "chien-PL")], "")]
    for options, key in ({}, "text_column"), ({"text_column": "ori", "label_column": "frx"}, "label_column"):
        with pytest.raises(InputError) as caught:
            read(path, **options)
        assert caught.value.key == f"dataset.{key}"


def test_flextext_gains_only_guesses_which_are_marked_and_never_read_as_labels(write):
    path = write("a.flextext", FLEX)
    assert content(read(path)) == [("pelatmi?", [("pelat=mi", "big.house=Q")], "A house?")]
    assert content(read(path, label_column="fr"))[0][1] == [("pelat=mi", "maison=INT")]
    output = predicted(path, "b.flextext")
    assert content(read(output)) == content(read(path))

    tree = etree.parse(output)
    glosses = tree.xpath("//phrase[@guid='p2']//item[@type='gls']")
    assert [item.text for item in glosses] == ["big house", "maison", "Q", "INT", "dog", "PL"]
    assert {item.get("analysisStatus") for item in glosses} == {"guess"}
    assert tree.xpath("//morphemes/@analysisStatus") == ["guess", "guessByStatisticalAnalysis"]
    assert read(output).unlabelled[0].features["morphemes"] == ("", "kum-lar")
    assert predicted(output, "c.flextext").read_bytes() == output.read_bytes()
    text = output.read_bytes().decode()
    text = re.sub(
        r'\s*<morphemes analysisStatus="guess">\s*<morph type="stem".*?</morphemes>\s*', "", text, flags=re.DOTALL
    )
    text = re.sub(r'\s*<item [^>]*"guess">\w+</item>\s*| analysisStatus="\w+"', "", text)
    assert text == FLEX


@pytest.mark.parametrize("declaration", ['SYSTEM "{}"', '"text"'])
def test_xml_entities_are_refused(write, declaration):
    entity = declaration.format(write("secret.txt", "secret").as_uri())
    text = FLEX.replace("<document", f"<!DOCTYPE document [<!ENTITY e {entity}>]><document").replace("A house?", "&e;")
    with pytest.raises(InputError, match="DOCTYPE"):
        read(write("a.flextext", text))


@pytest.mark.parametrize(("old", "new", "line"), [("</morph>", "</morf>", 11), ("<?xml", "x", 1)])
def test_damaged_xml_is_reported_by_its_line(write, old, new, line):
    with pytest.raises(InputError) as caught:
        read(write("a.flextext", FLEX.replace(old, new, 1)))
    assert caught.value.line == line


SHEETS = {
    "sentences": [
        ["Ref", "Text", "Morphemes", "Gloss", "Translation"],
        ["a", "kumlar nesoru", "kum-lar ne-soru", "dog-PL NEG-run", "Dogs stay."],
        ["b", "nesoru kumlar", None, None, "Again."],
    ],
    "words": [
        ["sentence", "word", "morphemes", "gloss", "translation"],
        *([1, "kumlar", "kum-lar", "dog-PL", "Dogs stay."], [1, "nesoru", "ne-soru", "NEG-run", None]),
        *([2, "nesoru", None, None, "Again."], [2, "kumlar", None, None, None]),
    ],
    "tiers": [
        *(["Word", "kumlar", "nesoru"], ["Morphemes", "kum-lar", "ne-soru"], ["Gloss", "dog-PL", "NEG-run"]),
        *(["Free", "Dogs stay."], [], ["Word", "nesoru", "kumlar"], ["Free", "Again."]),
    ],
}
FIRST = ("kumlar nesoru", [("kum-lar", "dog-PL"), ("ne-soru", "NEG-run")], "Dogs stay.")


@pytest.mark.parametrize("extension", [".csv", ".xlsx"])
@pytest.mark.parametrize("layout", SHEETS)
def test_a_sheet_keeps_its_cells_and_gets_the_guesses_beside_them(tmp_path, layout, extension):
    write_table(path := tmp_path / f"a{extension}", SHEETS[layout])
    assert content(read(path)) == [FIRST]
    assert [example.features["translation"] for example in read(path).unlabelled] == ["Again."]
    output = predicted(path, f"b{extension}")
    before, after = read_table(path), read_table(output)
    after = [row for row in after if not row or row[0] not in ("predicted morphemes", "prediction", "confidence")]
    assert [new[: len(old)] for old, new in zip(before, after, strict=True)] == before
    assert [tuple(example.label) for example in read(output, label_column="prediction").examples] == [
        ("NEG-run", "dog-PL")
    ]


@pytest.mark.parametrize("extension", [".txt", ".flextext", ".xlsx", ".csv", ".tsv", ".jsonl"])
def test_written_examples_read_back_the_same(write, extension):
    text = '\\t «Kumlar, nesoru\n\\m kum-lar ne=soru\n\\g dog-PL NEG=run\n\\l "A" <b> & c\n\n\\t té\n\\m té\n\\g 1.SG\n'
    corpus = read(path := write("a.db", text))
    TASK.write(corpus.examples, path.with_suffix(extension))
    assert content(read(path.with_suffix(extension))) == content(corpus)


def test_json_lines_have_the_models_own_answer_with_confidences_and_candidates(write):
    row = json.loads(predicted(write("a.txt", "\\t kumlar\n\\g mine\n"), "b.jsonl").read_text())
    assert (row["prediction"], row["morphemes"], row["token_confidences"]) == (["dog-PL"], ["kum-lar"], [0.75])
    assert [each["gloss"] for each in row["candidates"][0]] == ["dog-PL", "other"]


def test_typeset_examples_escape_the_users_text_and_mark_guesses(write):
    path = write("a.txt", "\\t a<script> kumlar\n\\g 100%_\\input-3SG ???\n\\l <b>$x$</b>\n")
    latex = predicted(path, "b.tex").read_text()
    assert r"100\%\_\textbackslash{}input-3\textsc{sg} \guess{dog-\textsc{pl}}\\" in latex
    assert r"\$x\$" in latex
    page = etree.HTML(predicted(path, "b.html").read_bytes())
    assert not page.xpath("//script | //b")
    assert ["".join(cell.itertext()) for cell in page.xpath("//div[@class='word guess']/span")] == [
        "kumlar",
        "kum-lar",
        "dog-PL",
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "id,Lexeme,Gloss\n1,pelat,big house; hut\n2,-lar,PL\n3,-ler,PL\n4,kum,\n"),
        ("a.tsv", "pelat\tbig house; hut\n-lar\tPL\n-ler\tPL\n"),
        ("a.db", "\\lx pelat\n\\ge big house\n\\ge hut\n\n\\lx -lar\n\\a -ler\n\\ge PL\n"),
        (
            "a.lift",
            """<lift><entry><lexical-unit><form><text>pelat</text></form></lexical-unit>
            <sense><gloss lang="en"><text>big house</text></gloss><gloss lang="fr"><text>maison</text></gloss>
            <subsense><gloss lang="en"><text>hut</text></gloss></subsense></sense></entry>
            <entry><lexical-unit><form><text>lar</text></form></lexical-unit><variant><form><text>ler</text></form>
            </variant><sense><gloss lang="en"><text>PL</text></gloss></sense></entry></lift>""",
        ),
    ],
)
def test_a_lexicon_has_each_allomorph_with_each_sense(write, name, text):
    assert read_lexicon(write(name, text)) == (("pelat", "big.house"), ("pelat", "hut"), ("lar", "PL"), ("ler", "PL"))
