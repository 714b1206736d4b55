"""The page of `tacit cluster --report`."""

import math

import pytest
from clouds import CORNERS, EUCLIDEAN, as_csv, cloud
from selenium.webdriver import Keys
from support import imei, log_text, tacit


def run(folder, text, *flags):
    (folder / "points").write_text(text)
    return tacit("cluster", folder / "points", *flags, "--report", folder / "run.html").objects


@pytest.fixture(scope="module")
def changing(tmp_path_factory):
    """A cluster is born and another dies; two rows are no points."""
    folder = tmp_path_factory.mktemp("changing")
    rows = [*cloud(2000), [1, "x"], [2, "y"], *cloud(3000, [*CORNERS[1:], (40, 40)])]
    flags = ("-k", "auto", *EUCLIDEAN, "--window", 1500, "--batch", 500)
    return folder / "run.html", run(folder, as_csv(rows, "xy"), *flags)


def values(browser, card):
    browser.find(f"#{card} summary").send_keys(Keys.ENTER)
    return [row.split("\t") for row in browser.texts(f"#{card} .values tr")]


def test_sizes_over_time_are_those_of_the_stages(browser, changing):
    page, stages = changing
    browser.open(page)
    assert browser.texts("#sizes .key") == [f"Cluster {number}" for number in range(4)]
    for row, stage in zip(values(browser, "sizes")[1:], stages, strict=True):
        shown = {number: int(cell.replace(",", "")) for number, cell in enumerate(row[1:]) if cell.strip("0")}
        assert shown == {each["id"]: each["size"] for each in stage["clusters"]}
    died = next(stage for stage in stages if stage["died"])
    assert browser.texts("#changes li")[:2] == [
        f"Stage {died['stage']}: {died['died'][0]} died",
        "Stage 5: 3 was born",
    ]
    strokes = "return [...document.querySelectorAll('#sizes polyline')].map(e => getComputedStyle(e).stroke)"
    assert len(set(browser.run(strokes))) == 4


def test_it_names_the_metric_and_the_skipped_rows(browser, changing):
    page, stages = changing
    browser.open(page)
    assert "The metric is Euclidean" in browser.find("#clusters").text
    assert "2 rows skipped" in " ".join(browser.find("#headlines").text.split())
    assert browser.texts("#skipped .label") == ["a value is not a number"]
    distances = [math.sqrt(stage["cost"] / stage["window"]) for stage in stages]
    assert [float(row[1]) for row in values(browser, "cost")[1:]] == pytest.approx(distances, abs=0.01)


def test_nothing_sticks_out_of_a_phone_s_screen(browser, changing):
    browser.open(changing[0], width=390)
    values(browser, "sizes")
    assert browser.run("return document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize(("scale", "tick"), [(1e9, "1 bn"), (1e13, "10 tn")])
def test_large_distances_have_short_labels(chromium, tmp_path, scale, tick):
    rows = [[value * scale for value in row] for row in cloud(600)]
    run(tmp_path, as_csv(rows), "-k", 3, *EUCLIDEAN, "--batch", 200)
    chromium.open(tmp_path / "run.html")
    assert tick in chromium.run("return [...document.querySelectorAll('#cost .y')].map(e => e.textContent)")


def test_one_stage_draws_no_chart_and_a_rerun_keeps_the_page(chromium, tmp_path):
    text = "river flood <b>now</b>\nforest fire 351234011234564\n" * 3
    flags = ("-k", 2, "--format", "lines", "--examples", 1, "--checkpoint", tmp_path / "job")
    assert run(tmp_path, text, *flags) and not run(tmp_path, text, *flags)
    chromium.open(tmp_path / "run.html")
    shown = chromium.find("#clusters").text
    assert "“river flood <b>now</b>”" in shown and "“forest fire ...”" in shown and "cosine" in shown
    assert not chromium.texts(".plot")


def test_handsets_have_a_page(chromium, tmp_path):
    rows = [(imei("35100001", 7 * serial), f"site{serial % 2}.example") for serial in range(40)]
    run(tmp_path, log_text(rows, ("imei", "host")), "-k", 2, "--hosts", "host")
    chromium.open(tmp_path / "run.html")
    assert sorted(chromium.texts("#clusters .note")) == ["site0.example", "site1.example"]
    assert "40 handsets taken in" in " ".join(chromium.find("#headlines").text.split())
