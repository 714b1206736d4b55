"""Reports as a reader meets them."""

import csv

import pytest
from reports import MARKUP, drifting_points, report, two_days, with_markup
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select
from support import imei, tacit

PHONE = 340


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return report(two_days(tmp_path_factory.mktemp("small")))


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    return report(with_markup(tmp_path_factory.mktemp("marked")), "--updates", 4)


@pytest.fixture(scope="module")
def stream(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stream")
    (folder / "<i>.csv").write_text(drifting_points(30000, "time,<img src=x>,</small><h1>"))
    flags = (
        "-k 3 --metric euclidean --columns 2-3 --replay 1 --clock virtual --pass-overhead 50ms --point-cost 0"
    )
    tacit("cluster", folder / "<i>.csv", *flags.split(), "--report", folder / "run.html")
    return folder / "run.html"


def test_search_takes_what_people_type(browser, small):
    browser.open(small)
    assert browser.search("qx 200") == ["35000001", "01000002", "35000005"]
    assert browser.search("lm2304a ") == ["35000004"]
    assert browser.search("35-000003-123456-7") == ["35000003"]
    assert browser.search(imei("01000002", 7).lstrip("0")) == ["01000002"]
    assert browser.search("nothing like it") == [] and browser.texts("#position") == ["Nothing matches."]


def test_headings_sort_both_ways_with_empty_cells_last(browser, small):
    browser.open(small)
    assert browser.texts(".row td:last-child") == ["80", "60", "30", "20", "10"]
    browser.find("[data-sort=handsets] button").click()
    assert browser.texts(".row td:nth-child(6)") == ["20", "10", "10", "5", "5"]
    for order in (
        ["LM2304A", "QX-200", "QX-200", "QX-2000", ""],
        ["QX-2000", "QX-200", "QX-200", "LM2304A", ""],
    ):
        browser.find("[data-sort=model] button").click()
        assert browser.texts(".row td:nth-child(2)") == order


def test_charts_and_filters_lead_to_their_rows(browser, small):
    browser.open(small)
    browser.follow(browser.find("#models a").click)
    assert browser.texts(".row .key") == ["35000001", "01000002"]
    browser.follow(browser.find("#statuses .unknown a").click)
    assert browser.texts(".row .key") == ["35000003"]
    Select(browser.find("#filter")).select_by_visible_text("Changed")
    assert browser.texts(".row .key") == ["35000004"]
    assert "Earlier answer\nUnknown" in browser.find(".evidence").text


def test_a_row_opens_its_evidence_from_the_keyboard(browser, small):
    browser.open(small)
    browser.find(".row button").send_keys(Keys.ENTER)
    assert "80 of 80 records contain its name" in browser.find(".evidence").text
    assert browser.texts(".evidence mark") == ["QX-200"]
    browser.find(".row .records").click()
    assert browser.texts(".evidence") == []


def test_markup_is_shown_and_never_run(browser, marked, stream):
    browser.open(marked)
    assert sorted(browser.texts("#models a")) == sorted(browser.texts("#brands a")) == sorted(MARKUP)
    for index, text in enumerate(MARKUP):
        browser.follow(browser.find(f"#changed tbody tr:nth-child({index + 1}) a").click)
        assert browser.texts(".row bdi") == browser.texts(".evidence mark") == [text]
        assert browser.texts(".agent") == [f"App/1 {text}"]
    assert (
        browser.driver.title == "Devices on the network: <b>&'x.db" and browser.texts("img, [onload]") == []
    )
    browser.open(stream)
    assert browser.texts("h1, img") == ["Stream report <i>.csv"]
    assert "<img src=x> = " in browser.find("#clusters").text


def test_the_rows_found_save_as_csv_without_formulas(browser, tmp_path):
    db = two_days(tmp_path)
    tacit("set", "--db", db, "35000003", '=SUM(1,"2") é')
    browser.open(report(db))
    browser.search("sum")
    rows = csv.DictReader(browser.download().decode("utf-8-sig").splitlines())
    assert [(row["tac"], row["model"], row["records"]) for row in rows] == [
        ("35000003", '\'=SUM(1,"2") é', "60")
    ]


def test_nothing_sticks_out_of_a_phone_s_screen(browser, small, marked, stream):
    for page in (small, marked, stream):
        browser.open(page, width=PHONE)
        browser.run("document.querySelector('.row')?.click()")
        # A plot's values scroll in their box, and Firefox measures its lines with a stroke that is not drawn.
        outside = browser.run(
            """return [...document.querySelectorAll('.card *')].filter(each => {
                if (each.closest('.values table, svg svg')) return false;
                const box = each.getBoundingClientRect();
                const card = each.closest('.card').getBoundingClientRect();
                return box.width && (box.left < card.left || box.right > card.right);
            }).map(each => each.outerHTML.slice(0, 80))"""
        )
        assert outside == [] and browser.run("return document.documentElement.scrollWidth") == PHONE


def luminance(colour):
    parts = [int(part) / 255 for part in colour[4:-1].split(",")]
    linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_enough_contrast(chromium, small, scheme):
    browser = chromium
    browser.open(small, scheme=scheme)
    card = luminance(browser.run("return getComputedStyle(document.querySelector('.card')).backgroundColor"))
    assert (card > 0.5) == (scheme == "light")
    inks = """return [...document.querySelectorAll('.card :is(h2, p, a, td, th, small)')]
        .map(e => getComputedStyle(e).color)"""
    for ink in map(luminance, set(browser.run(inks))):
        assert (max(ink, card) + 0.05) / (min(ink, card) + 0.05) >= 4.5


def test_charts_need_no_script(chromium, small):
    browser = chromium
    browser.open(small, scripts=False)
    assert browser.find("#coverage polyline").size["width"] > 100
    assert "needs JavaScript" in browser.find("#all").text and not browser.find("#search").is_displayed()


def timings(browser, page):
    """For `pytest -s`; no test depends on them."""
    browser.open(page)
    return browser.run(
        """const timed = (action) => {
            const start = performance.now();
            action();
            document.body.offsetHeight;
            return Math.round(performance.now() - start);
        };
        const box = document.getElementById('search');
        return {
            open: Math.round(performance.getEntriesByType('navigation')[0].duration),
            sort: timed(() => document.querySelector('[data-sort=model]').click()),
            search: timed(() => { box.value = 'zeta 5'; box.dispatchEvent(new Event('input')); }),
            evidence: timed(() => document.querySelector('.row').click()),
        };"""
    )


def test_fifty_thousand_tacs_keep_the_document_small(chromium, tmp_path):
    browser = chromium
    log = tacit("simulate", "--tacs", 54000, "--rows", 500000).bytes
    answers = tacit("learn", "-", "--db", tmp_path / "d.db", stdin=log).rows
    page = report(tmp_path / "d.db")
    assert len(answers) >= 50000 and page.stat().st_size < 250 * len(answers)
    browser.open(page)
    assert browser.texts("#position") == [f"1 to 25 of {len(answers):,}"]
    assert browser.run("return document.querySelectorAll('*').length") < 2000
    browser.find("[data-sort=key] button").click()
    browser.find("#next").click()
    assert browser.texts(".row .key") == [row["tac"] for row in answers[25:50]]
    rarest = min((row for row in answers if row["model"]), key=lambda row: int(row["records"]))
    assert browser.search(rarest["tac"]) == [rarest["tac"]]
    assert rarest["model"] in browser.texts(".evidence mark")
    print(f"\n{len(answers)} TACs, {page.stat().st_size} bytes; milliseconds: {timings(browser, page)}")
