"""The page in Chromium, which must be on PATH. A test fails on any script error, or any request to another server."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from deeplo.core.errors import InputError
from deeplo.core.read_options import ReadOptions
from deeplo.tasks import task_named
from labelling_page import (
    CLASSES,
    read_table,
    write_glosses,
    write_sentences,
    write_spellings,
    write_table,
    write_texts,
    write_trees,
)

FLAGS = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update")
TWO_FILES = ("dataset.train=few.tsv", "dataset.unlabelled=raw.txt")
PATIENCE = 60_000  # milliseconds, for a busy machine
expect.set_options(timeout=PATIENCE)

# The next answer is stored, but no reply comes. This is done inside the page, because a one-off route of Playwright's
# now and then lets the reply through.
LOSE_ONE_REPLY = """() => {
    const send = fetch;
    window.fetch = async (address, options) => {
        const response = await send(address, options);
        if (address !== "api/answer") return response;
        window.fetch = send;
        throw new TypeError("Failed to fetch");
    };
}"""


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert path, "These tests need Chromium on PATH, such as Debian's package chromium."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def visit(browser):
    context, faults = browser.new_context(), []
    context.set_default_timeout(PATIENCE)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))

    def visit(running, name="A", page=None):
        page = page or context.new_page()
        page.goto(running.url())
        page.get_by_label("Your name").fill(name)
        page.keyboard.press("Enter")
        page.locator("[data-key]").wait_for()
        return page

    yield visit
    context.close()
    assert faults == []


def shown(page):
    return page.locator("section[data-key]").get_attribute("data-key")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def moving_on(page, *keys):
    """Press keys that bring another example, and return the key of the one that was left."""
    key = shown(page)
    press(page, *keys)
    page.locator(f"section[data-key]:not([data-key='{key}'])").wait_for()
    return key


def export(page):
    page.get_by_role("button", name="Export").click()
    expect(page.locator("dialog")).not_to_contain_text("Writing")
    assert page.locator("#exported").count(), page.locator("dialog").inner_text()
    path = page.locator("#exported").inner_text()
    press(page, "Escape")
    return Path(path)


# Each of these types an answer for the words of an example, and returns the label that it means. `turn` is 0 or 1.


def edit_class(page, words, turn):
    press(page, "23"[turn])
    return ("sailing", "trade")[turn]


def edit_set(page, words, turn):
    """The second turn gives no label at all."""
    press(page, "1", "0", *("23", "")[turn])
    return (("sailing", "trade"), ())[turn]


def edit_tags(page, words, turn):
    page.locator(".stack input").first.focus()
    page.keyboard.type(" ".join("nv"[turn] * len(words)))
    return (("NOUN", "VERB")[turn],) * len(words)


def edit_spans(page, words, turn):
    press(page, "Home", "Shift+End", "0", "Home", "ArrowRight", "Shift+ArrowRight", "12"[turn])
    name = ("LOC", "PER")[turn]
    return ("O", f"B-{name}", f"I-{name}", *["O"] * (len(words) - 3))


def edit_word(page, words, turn):
    page.locator(".word input").select_text()
    page.keyboard.type(("sun", "suñ")[turn])
    return ("sun", "suñ")[turn]


def edit_tree(page, words, turn):
    """Hang every word on the first or the second, by tapping in the drawing. A half-made tree is refused."""
    rows = []
    for place, word in enumerate(words):
        for column, text in enumerate((word, "X")):
            page.locator("tbody tr").nth(place).locator("input").nth(column).fill(text)
        page.locator(".node").nth(place).click()
        page.locator(".node").nth(turn).click()
        page.keyboard.type("ro" if place == turn else "voc")
        rows.append((word, "X", "", "", "0:root" if place == turn else f"{turn + 1}:vocative"))
    expect(page.locator(".arc")).to_have_count(len(words))
    head = page.locator("tbody tr").nth(turn).locator("input").nth(4)
    head.fill("3")
    press(page, "Enter")
    expect(page.locator(".problem")).to_contain_text("circle")
    head.fill("0")
    return task_named("treebank").label_type.from_rows(rows)


def edit_glosses(page, words, turn):
    page.locator(".stack input").first.focus()
    rows = [(f"{word}-o", f"stem-{('SG', 'PL')[turn]}") if word != "." else (word, word) for word in words]
    for cell in (cell for row in rows for cell in row):
        page.keyboard.insert_text(cell)
        press(page, "Tab")
    press(page, "Shift+Tab")
    return task_named("glossing").label_type.from_rows(rows)


EDITORS = {
    "classification": (write_texts, CLASSES[1:], edit_class),
    "multilabel": (write_texts, CLASSES[1:], edit_set),
    "pos": (lambda: write_sentences("pos"), TWO_FILES, edit_tags),
    "ner": (lambda: write_sentences("entity"), TWO_FILES, edit_spans),
    "normalization": (write_spellings, TWO_FILES, edit_word),
    "treebank": (write_trees, ("dataset.train=few.conllu", TWO_FILES[1], "trainer.max_epochs=1"), edit_tree),
    "glossing": (write_glosses, ("dataset.train=texts.flextext",), edit_glosses),
}


@pytest.mark.parametrize("name", EDITORS)
def test_label_undo_reload_restart_export_and_train(label, visit, deeplo, name):
    write, files, edit = EDITORS[name]
    write()
    train, wanted = Path(files[0].partition("=")[2]), {}
    original, running = train.read_bytes(), label(f"task={name}", *files)
    running.settle()
    page = visit(running)

    def type_answer(turn):
        example = running.bench.example(shown(page))
        wanted[example.input] = edit(page, example.input, turn)

    assert running.bench.ranker.problem is None
    assert shown(page) in running.bench.guesses()
    type_answer(0)
    first = moving_on(page, "Enter")
    moving_on(page, "Escape", "u")
    assert shown(page) == first
    type_answer(1)
    moving_on(page, "Enter")

    type_answer(0)
    second = shown(page)
    page.reload()
    assert shown(page) == second
    moving_on(page, "Enter")  # what was typed before the reload is still there

    running.stop()
    running = label(f"task={name}", *files)
    visit(running, page=page)
    expect(page.locator("#counts")).to_contain_text("2 by you")
    assert shown(page) not in (first, second)

    path, task = export(page), task_named(name)
    before, after = (task.read(each, ReadOptions(), "train").examples for each in (train, path))
    rows = [{(each.input, str(task.label_type.to_rows(each.label))) for each in side} for side in (before, after)]
    assert rows[1] - rows[0] == {(text, str(task.label_type.to_rows(own))) for text, own in wanted.items()}
    assert len(after) == len(before) + 2
    assert train.read_bytes() == original
    trained = deeplo(f"task={name}", f"dataset.train={path}", "trainer.max_epochs=1", "workers=1", "--json")
    assert trained.runs[0]["status"] == "done"


def test_from_no_labels_with_a_skip_a_note_and_a_new_name(label, visit):
    write_table("texts.csv", [("text", "year"), *((f"text number {n}", 1900 + n) for n in range(8))])
    page = visit(running := label("task=classification", "dataset.unlabelled=texts.csv"))
    press(page, "l")
    for name in ("good", "bad"):
        page.get_by_label("New label").fill(name)
        press(page, "Enter")
        page.get_by_label(f"Name of {name}").wait_for()
    press(page, "Escape")
    expect(page.get_by_role("radio", name="good")).to_be_focused()
    press(page, "Enter")
    expect(page.locator(".problem")).to_be_visible()
    first, skipped = moving_on(page, "1", "Enter"), moving_on(page, "s")
    press(page, "2", "n")
    page.keyboard.type("not sure")
    third = moving_on(page, "Enter")
    press(page, "l")
    page.get_by_label("Name of good").fill("fine")
    press(page, "Enter")
    page.get_by_label("Name of fine").wait_for()
    press(page, "Escape")

    rows = read_table(export(page))
    assert [row["year"] for row in rows] == [str(1900 + n) for n in range(8)]
    texts = [running.bench.example(key).input for key in (first, third)]
    assert {row["text"]: row["label"] for row in rows if row["label"]} == dict(zip(texts, ["fine", "bad"], strict=True))
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
        page.get_by_role("link", name="Download").click()
    assert read_table(download.value.path()) == rows
    press(page, "Escape")

    page.get_by_role("link", name="Look back").click()
    page.get_by_label("Search").fill("NOT SURE")
    expect(page.locator(".results li")).to_have_count(1)
    page.get_by_role("button", name="Edit").click()
    press(page, "1", "Enter")
    expect(page.locator(".results .chip")).to_have_text("fine")
    page.get_by_label("Search").fill("")
    page.get_by_label("Show").select_option("skipped")
    expect(page.locator(f".results li[data-key='{skipped}']")).to_be_visible()


def test_a_set_among_many_labels_is_saved_as_it_is_shown(label, visit):
    names = ["discard", "cards", *(f"topic {n}" for n in range(40))]
    write_table("texts.csv", [("text", "label"), ("one", "; ".join(names)), ("two", ""), ("three", "")])
    page = visit(running := label("task=multilabel", CLASSES[1]))
    press(page, "n", "x", "Enter")
    expect(page.locator(".problem")).to_contain_text("None of these")
    expect(page.locator(".note")).to_have_text("A: x")
    press(page, "Escape", "Escape", "0", "/", *"card", "Enter", *"39", "Enter", "z", "Enter", "Backspace")
    expect(page.locator(".ticked .chip")).to_have_text(["cards", "topic 39"])
    key = moving_on(page, "Enter")
    assert running.bench.journal.labels[key] == ("cards", "topic 39")
    moving_on(page, "u")
    expect(page.locator(".note")).to_have_text("A: x")
    running.ask("rename", "B", old="cards", name="letters")
    page.get_by_role("checkbox", name="letters").wait_for()
    press(page, "Enter")
    expect(page.locator(".problem")).to_contain_text("cards")


def test_two_annotators_disagree_and_settle(label, visit):
    write_texts()
    running = label(*CLASSES, "overlap=1")
    one = visit(running, "A")
    keys = [moving_on(one, key, "Enter") for key in "12"]
    other = visit(running, "B")
    expect(other.get_by_role("radio", checked=True)).to_have_count(0)
    assert [moving_on(other, key, "Enter") for key in "13"] == keys
    other.get_by_role("link", name="Progress").click()
    expect(other.get_by_role("region", name="Agreement")).to_contain_text("0.40")
    other.get_by_role("link", name="Settle").click()
    other.get_by_role("button", name="Settle").click()
    other.get_by_role("button", name="Take the label of A").click()
    press(other, "Enter")
    expect(other.locator("#disputed")).to_be_hidden()
    assert [running.bench.journal.labels[key] for key in keys] == ["farming", "sailing"]


def test_a_failed_save_shows_and_can_be_repeated(label, visit, monkeypatch):
    write_texts()
    page = visit(running := label(*CLASSES))
    key, project = shown(page), running.bench.ledger.project

    def full_disk(*events):
        raise InputError("The disk is full.", project.path)

    with monkeypatch.context() as patch:
        patch.setattr(project, "append", full_disk)
        press(page, "3", "Enter")
        expect(page.locator("#failure")).to_contain_text("Not saved. outputs/project.sqlite: The disk is full.")
    page.evaluate(LOSE_ONE_REPLY)
    press(page, "Enter")
    expect(page.locator("#failure")).to_contain_text("does not answer")
    assert moving_on(page, "Enter") == key
    expect(page.locator("#failure")).to_be_hidden()
    assert [event.body["label"] for event in project.events(["answer"])] == ["trade"]


def test_markup_stays_text(label, visit):
    text, name = "<img src=x onerror=alert(1)> &amp; </p>", "<b>bold</b>"
    write_table("texts.csv", [("text", "label"), ("one", name), ("two", "<i>"), (text, "")])
    page = visit(label(*CLASSES), name)
    expect(page.locator("p.text")).to_have_text(text)
    press(page, "1", "n")
    page.keyboard.insert_text(text)
    press(page, "Enter")
    page.get_by_text("Every example has a label").wait_for()
    page.get_by_role("link", name="Look back").click()
    expect(page.locator(".results .note")).to_have_text(f"{name}: {text}")
    assert page.locator("img, b, i").count() == 0


def test_right_to_left_words_are_laid_out_and_walked_from_the_right(label, visit):
    write_sentences("entity")
    Path("raw.txt").write_text("Nile نَهْرٌ طَوِيلٌ جِدًّا\n", "utf-8")
    page = visit(running := label("task=ner", *TWO_FILES, "random_share=1"))
    edges = [token.bounding_box()["x"] for token in page.locator(".token").all()]
    assert edges == sorted(edges, reverse=True)
    key = shown(page)
    press(page, "ArrowLeft", "1")
    for token in page.locator(".token").all()[2:]:
        token.click()
    page.get_by_role("button", name="PER").press("Enter")  # as for a tenth type, which has no digit
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Every example has a label").wait_for()
    assert running.bench.journal.labels[key] == ("O", "B-LOC", "B-PER", "I-PER")
