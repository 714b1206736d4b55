"""The repository's page as an analyst works in it. What it shows is compared with the commands."""

import contextlib
import csv
import re
import shutil
import sqlite3

import pytest
from reports import learn, phones, report, two_days
from selenium.webdriver.support.select import Select
from support import dalvik, tacit

LISTED = "01777701"


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("network")
    db = folder / "devices.db"
    tacit("learn", "-", "--db", db, stdin=tacit("simulate", "--tacs", 400, "--rows", 30000).bytes)
    torn = phones("35000009", dalvik("QX-900"), 3) + phones("35000009", dalvik("LM2304A"), 1)
    learn(db, phones("35123401", dalvik("QX-200"), 9) + phones("01000002", dalvik("QX-200"), 9) + torn)
    (folder / "list.csv").write_text(f"TAC,Brand,Marketing Name,Bands\n{LISTED},Brivo,Hub 5,B3 B20\n")
    tacit("catalog", "--db", db, folder / "list.csv")
    # Every band of confidence gets rows, however sure the method is.
    with contextlib.closing(sqlite3.connect(db)) as connection, connection:
        connection.execute("UPDATE learned SET confidence = 0.3 + key % 700 / 1000.0 WHERE status = 'model'")
    return db


@pytest.fixture(scope="module")
def page(db):
    return report(db)


@pytest.fixture(scope="module")
def answers(db):
    return tacit("lookup", "--db", db, "--add", "all,reason,runner_up").by_tac


def saved_rows(browser):
    return list(csv.DictReader(browser.download().decode("utf-8-sig").splitlines()))


def saved_tacs(browser):
    return [row["tac"].strip('="') for row in saved_rows(browser)]


def test_a_band_of_confidence_and_the_review_list_lead_to_their_rows(browser, db, page, answers):
    browser.open(page)
    for band, low, high in (("doubtful", 0, 0.5), ("worth-checking", 0.5, 0.75), ("very-sure", 0.95, 2)):
        browser.follow(browser.find(f"#confidence a[href$='={band}']").click)
        assert set(saved_tacs(browser)) == {
            tac
            for tac, row in answers.items()
            if row["status"] == "model" and low <= float(row["confidence"]) < high
        }
    browser.follow(browser.find("#confidence .more a").click)
    assert saved_tacs(browser) == list(tacit("lookup", "--db", db, "--review").by_tac) != []


def test_each_share_leads_to_the_handsets_that_it_counts(browser, page):
    browser.open(page)
    for card in ("models", "brands", "types", "systems"):
        for bar in ("first-child", "last-child"):
            browser.follow(browser.find(f"#{card} > ol > li:{bar} a").click)
            handsets = browser.texts(f"#{card} > ol > li:{bar} .value")[0].split()[0].replace(",", "")
            assert sum(int(row["handsets"]) for row in saved_rows(browser)) == int(handsets)


def view_of(browser):
    values = "return [...document.querySelectorAll('#browser :is(input, select)')].map(each => each.value)"
    return browser.texts(".row .key, #position, .reason, [aria-sort$=ending]"), browser.run(values)


def test_the_view_outlives_reloading_going_back_and_another_window(browser, page):
    browser.open(page)
    views = [view_of(browser)]
    for step in (
        lambda: Select(browser.find("#filter")).select_by_visible_text("Recognised"),
        lambda: browser.search("android"),
        lambda: Select(browser.find("[name=type]")).select_by_visible_text("phone"),
        lambda: browser.find("[data-sort=handsets] button").click(),
        lambda: (browser.find("#next").click(), browser.find(".row .records").click()),
    ):
        step()
        assert view_of(browser) not in views
        views.append(view_of(browser))
    address = browser.driver.current_url
    browser.driver.refresh()
    assert view_of(browser) == views.pop()
    last = view_of(browser)
    while views:
        browser.follow(lambda: browser.run("history.back()"))
        assert view_of(browser) == views.pop()
    browser.visit(address)
    assert view_of(browser) == last


def test_a_row_gives_the_reason_of_explain_and_the_runner_up(browser, db, page, answers):
    browser.open(page)
    contested = next(tac for tac, row in answers.items() if row["runner_up"])
    for tac in [*{row["status"]: tac for tac, row in answers.items()}.values(), contested]:
        browser.search(tac)
        (reason,) = browser.texts(".reason")
        assert reason and reason in " ".join(tacit("explain", "--db", db, tac).out.split())
    assert f"Runner-up\n{answers[contested]['runner_up']}" in browser.find(".evidence").text


def test_a_search_gives_what_lookup_gives(browser, db, page):
    browser.open(page)
    spellings = [
        "imei-351234011234564",
        "<urn:gsma:imei:35123401-123456-0;svn=42>",
        "IMEISV: 35 123401 123456 42",
        "351234011234564 / 01",
        "351234011234564.0",
        "35123401XXXXXX",
        '="01000002"',
        "1000002",
        LISTED,
        "99000000123456",
        "00440000",
    ]
    for text, row in zip(
        spellings, tacit("lookup", "--db", db, "--add", "name", *spellings).rows, strict=True
    ):
        assert browser.search(text) == [row["tac"]]
        assert browser.texts(".row bdi") == [row["name"]] * bool(row["name"])
        assert browser.find(".row .status").get_attribute("class") == f"status {row['status']}"
        assert ("never seen" in browser.find("#notice").text) == (row["records"] == "0")
        assert "123456" not in browser.driver.current_url.partition("#")[2]
    browser.search(LISTED)
    assert "a catalogue lists it" in browser.find("#notice").text
    assert "Bands\nB3 B20" in browser.find(".evidence").text


def test_a_search_says_when_a_filter_hides_its_hit(browser, page):
    browser.open(page)
    Select(browser.find("#filter")).select_by_visible_text("Mixed")
    assert browser.search("35123401") == [] and "hide 1 match" in browser.find("#notice").text
    browser.find("#notice button").click()
    assert browser.texts(".row .key") == ["35123401"]


def test_changes_go_by_date_and_show_the_old_answer(browser, tmp_path):
    db = two_days(tmp_path)
    tacit("set", "--db", db, "35000007", "Gone 1")
    tacit("set", "--db", db, "35000001", "QX-201")
    tacit("set", "--db", db, "35000007", "--remove")
    browser.open(report(db, "--updates", 2))
    show = Select(browser.find("#filter")).select_by_visible_text
    show("Changed")
    assert browser.texts(".row .device") == ["QX-200 → QX-201"]
    show("Removed")
    assert browser.texts(".row .key, .row .device") == ["35000007", "Gone 1 → removed"]
    show("New")
    assert browser.texts(".row .key") == []
    browser.run(
        "arguments[0].value = '2020-01-01'; arguments[0].dispatchEvent(new Event('change'))",
        browser.find("#since"),
    )
    assert len(browser.texts(".row .key")) == 5


def test_the_export_keeps_zeros_and_comes_back_through_set(browser, db, page, tmp_path):
    browser.open(page)
    browser.search("qx 200")
    content = browser.download().decode()
    (tmp_path / "a.csv").write_text(content.replace('"=""01000002""","QX-200"', '"=""01000002""","QX-7"'))
    copy = shutil.copy(db, tmp_path)
    tacit("set", "--db", copy, "--from", tmp_path / "a.csv")
    assert [(row["tac"], row["model"]) for row in tacit("changes", "--db", copy).rows] == [
        ("01000002", "QX-7")
    ]


@pytest.mark.parametrize("width", [390, 760, 1000])
def test_every_column_shows_and_sorts_on_a_narrow_screen(browser, page, width):
    browser.open(page, width=width)
    for column in (
        "key",
        "model",
        "brand",
        "status",
        "confidence",
        "handsets",
        "records",
        "confidence",
        "confidence",
    ):
        browser.find(f"[data-sort={column}] button").click()
        assert browser.find(f"[data-sort={column}]").get_attribute("aria-sort") != "none"
    assert re.fullmatch(r"\d+%", browser.find(".row .doubt").text) and browser.find(".row .handsets").text
    overlaps = browser.run(
        """const inked = (cell) => {
            const range = document.createRange();
            range.selectNodeContents(cell);
            return range.getBoundingClientRect();
        };
        return [...document.querySelectorAll('#browser tr')].filter((row) => {
            const boxes = [...row.children].map(inked).filter((box) => box.width);
            return boxes.some((one, place) => boxes.slice(0, place).some((other) =>
                one.left < other.right && other.left < one.right &&
                one.top < other.bottom && other.top < one.bottom));
        }).map((row) => row.innerText)"""
    )
    assert overlaps == [] and browser.run("return document.documentElement.scrollWidth") == width
