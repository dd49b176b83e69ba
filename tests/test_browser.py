"""The app as a user meets it, in Chromium."""

import csv
import io

import psutil
import pytest
from playwright.sync_api import expect

import dbp
from tests.browser import (
    CHROMIUM,
    choose,
    chromium,
    click,
    downloaded,
    go_to,
    open_row,
    running_app,
    settled,
    slider,
    upload,
    visit,
)
from tests.conftest import DATA, INPUTS, PROFILES, REFERENCE, needs_data, random_sequences, write_fasta

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")


@pytest.fixture(scope="module")
def server(private_cache):
    with running_app() as started:
        yield started


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(server, browser):
    yield visit(browser, server[0])
    for context in browser.contexts:
        context.close()


def predict(page):
    click(page, "Predict")
    expect(page.get_by_text("Like what")).to_be_visible()
    settled(page)


def table(page):
    return list(csv.DictReader(io.StringIO(downloaded(page, "TSV").decode()), delimiter="\t"))


def drawing(page, key):
    return page.locator(f".st-key-{key} .cartesianlayer").first.inner_html()


def step(page, label, watched):
    before = drawing(page, watched)
    slider(page, label).press("ArrowLeft")
    # A chart is absent for a moment while it is redrawn.
    page.wait_for_function(
        "([key, old]) => (document.querySelector(`.st-key-${key} .cartesianlayer`)?.innerHTML || old) !== old",
        arg=[watched, before],
    )
    settled(page)


@needs_data
def test_from_pdb186s_files_through_features_and_tune_to_186_predictions(page):
    folder = DATA / "pdb186"
    upload(page, "Or upload FASTA", [folder / "positive.fasta", folder / "negative.fasta"])
    upload(page, "PSI-BLAST profiles", folder / "pssm.tar.gz")
    expect(page.get_by_text("186 paired with a profile")).to_be_visible()

    go_to(page, "Features")
    for name, size in (
        ("ge", 150),
        ("mcd", 882),
        ("pssm-ab", 200),
        ("pssm-dwt", 1040),
        ("psepssm", 220),
        ("nmbac", 200),
    ):
        click(page, name)
        expect(page.get_by_text(f"({size:,} values)")).to_be_visible()
        expect(page.locator(".js-plotly-plot").first).to_be_visible()
    assert downloaded(page, "All loaded proteins").count(b"\n") == 187

    go_to(page, "Tune")
    click(page, "Pin this run")
    step(page, "λ", "weights-chart")
    step(page, "C: cost", "roc")
    assert set(page.url.partition("?")[2].split("&")) == {"lambda=0.75", "log2C=0"}
    assert page.evaluate("[...document.querySelectorAll('section')].every(s => s.scrollWidth <= s.clientWidth + 12)")
    click(page, "Use this model")
    expect(page.get_by_text("Like what")).to_be_visible()
    rows = table(page)
    assert (len(rows), {row["model"] for row in rows}) == (186, {"tuned"})
    assert sum(row["prediction"] == "1" for row in rows[:93]) > 80
    expect(page.get_by_text("Like what")).to_be_visible()


def test_a_job_survives_a_closed_browser_and_no_other_visitor_sees_it(page, browser, server, tmp_path, language_model):
    fasta = write_fasta(tmp_path / "private.fasta", random_sequences(220, 300))
    upload(page, "Or upload FASTA", fasta)
    click(page, "Predict")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    url = page.url
    page.context.close()

    other = visit(browser, server[0])
    expect(other.get_by_text("private.fasta")).to_have_count(0)
    expect(other.get_by_role("progressbar")).to_have_count(0)
    upload(other, "Or upload FASTA", fasta)
    click(other, "Predict")
    click(other, "Cancel")
    expect(other.get_by_role("progressbar")).to_have_count(0)

    back = visit(browser, url)
    expect(back.get_by_text("Like what")).to_be_visible()
    assert len(table(back)) == 220


def test_opening_a_row_editing_it_and_filtering_by_the_map(page, language_model):
    click(page, "Try an example")
    expect(page.get_by_text("Like what")).to_be_visible()
    open_row(page, 0)
    expect(page.locator(".st-key-protein-title")).to_contain_text("LACI_ECOLI")
    for edit, answer in (("R2H", "position 2 holds K, not R"), ("del 1-62", "Edited")):
        page.get_by_label("Edits").fill(edit)
        page.keyboard.press("Enter")
        expect(page.get_by_text(answer).first).to_be_visible()
    assert downloaded(page, "Scores for ChimeraX").count(b"\t:") == 360

    page.get_by_role("tab", name="Map").click()
    point = page.locator("[class*=st-key-map] .scatterlayer .trace").last.locator(".point").first
    point.scroll_into_view_if_needed()
    page.wait_for_timeout(1_000)
    box = point.bounding_box()
    page.mouse.move(box["x"] - 8, box["y"] - 8)
    page.mouse.down()
    page.mouse.move(box["x"] + 16, box["y"] + 16, steps=5)
    page.mouse.up()
    expect(page.get_by_text("Showing 7 of 7")).to_have_count(0)
    expect(page.get_by_text(" of 7. Click a row")).to_be_visible()


def test_ids_stay_text_and_nothing_leaves_the_machine(page, server):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    hostile = ["<img/src=/leak>", "![a](/leak)", "=1+1"]
    page.get_by_label("Paste sequences").fill(
        "".join(f">{id}\n{s}X\n" for id, s in zip(hostile, random_sequences(3), strict=True))
    )
    choose(page, "Model", "paper")
    predict(page)
    page.get_by_text("Notes on the files").click()
    expect(page.get_by_text("![a](/leak): 1 non-standard")).to_be_visible()
    assert [row["id"] for row in table(page)] == [*hostile[:2], "'=1+1"]
    go_to(page, "Features")
    expect(page.get_by_role("combobox").first).to_be_visible()
    assert requested
    assert not [
        url for url in requested if "leak" in url or not url.removeprefix("blob:").startswith((server[0], "data:"))
    ]
    listening = {c.laddr.ip for c in psutil.Process(server[1].pid).net_connections() if c.status == "LISTEN"}
    assert listening == {"127.0.0.1"}


def test_training_from_an_ambiguous_table_to_a_saved_model(page, tmp_path, language_model):
    go_to(page, "Train")
    page.get_by_text("FASTA and a table of labels").click()
    upload(settled(page), "Proteins (FASTA", REFERENCE)
    upload(page, "Labels (CSV", INPUTS / "labels/unknown_words.csv")
    choose(page, "Which label is positive?", "groupA")
    click(page, "Audit the data")
    expect(page.get_by_text("3 positive and 3 negative")).to_be_visible()
    click(page, "Train")
    expect(page.get_by_text("4. Results")).to_be_visible()
    (tmp_path / "mine.npz").write_bytes(downloaded(page, "Model"))
    assert b"--positive-label=groupA" in downloaded(page, "Report")
    page.get_by_text("Explore this set in Tune").click()
    expect(page.get_by_text("Yours: 6 proteins")).to_be_visible()

    go_to(page, "Train")
    page.get_by_text("See its descriptors in Features").click()
    expect(page.get_by_text("Positives (middle 80%)").first).to_be_visible()

    go_to(page, "Predict")
    upload(page, "Or upload FASTA", REFERENCE)
    upload(page, "PSI-BLAST profiles", list(PROFILES.iterdir()))
    choose(page, "Model", "A saved model file")
    upload(page, "A model that dbp saved", tmp_path / "mine.npz")
    predict(page)
    expected = dbp.predict(REFERENCE, model=tmp_path / "mine.npz").table().probability.tolist()
    assert [float(row["probability"]) for row in table(page)] == expected
