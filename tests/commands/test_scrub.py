import csv
import io
import json
import re

import pytest
from support import dalvik, imei, log_text, tacit

HEADER = ("time", "imsi", "msisdn", "ip", "imei", "cell", "bytes", "url", "user_agent")


def request(number, agent=None):
    return (
        1767225600 + number,
        f"23415{number:010}",
        f"4477009{number:05}",
        f"10.1.{number // 256}.{number % 256}",
        imei("35123401", number),
        f"23415{268435000 + number % 3}",
        5_000_000_000 if number == 3 else 100 + number,
        f"http://example.net/a/long/path?to=ann{number}@example.org"
        if number == 2
        else "http://example.net/",
        agent or dalvik("QX-200"),
    )


LOG = log_text(map(request, range(40)), HEADER)


@pytest.fixture
def key(tmp_path):
    (tmp_path / "key").write_text("correct horse battery staple\n")
    return tmp_path / "key"


def test_keeps_only_the_imei_and_the_agent(key):
    rows = tacit("scrub", "-", "--key-file", key, stdin=LOG).rows
    assert list(rows[0]) == ["imei", "user_agent"]
    assert {row["user_agent"] for row in rows} == {dalvik("QX-200")}
    assert {row["imei"][:8] for row in rows} == {"35123401"}
    assert not {row["imei"][:14] for row in rows} & {imei("35123401", n)[:14] for n in range(40)}


def test_serials_are_permuted_into_numbers_that_are_no_real_imei(key):
    log = log_text((imei("01234501", serial), "a/1.0") for serial in range(30_000))
    made = [row["imei"] for row in tacit("scrub", "-", "--key-file", key, stdin=log).rows]
    assert len({each[:14] for each in made}) == 30_000
    assert all(each.startswith("01234501") and each != imei(each[:8], int(each[8:14])) for each in made)


def test_a_handset_has_one_pseudonym_for_a_key_whatever_its_spelling(key, tmp_path):
    spellings = [
        "351234011234564",
        "35123401123456",
        "3512340112345607",
        "35-123401-123456-0",
        "35123401xxxxxxx",
    ]
    log = log_text((each, "a/1.0") for each in spellings)

    def pseudonyms(*flags):
        return [row["imei"] for row in tacit("scrub", "-", *flags, stdin=log).rows]

    # Sites on different releases must agree, so this value never changes.
    pinned = "351234014667939"
    assert pseudonyms("--key-file", key) == [pinned] * 4 + ["35123401xxxxxxx"]
    (tmp_path / "crlf").write_bytes(b"correct horse battery staple\r\n")
    (tmp_path / "other").write_text("another secret altogether")
    assert pseudonyms("--key-file", tmp_path / "crlf")[0] == pinned
    assert pseudonyms("--key-file", tmp_path / "other")[0] != pinned


def test_without_a_key_each_run_differs_and_says_so():
    first, second = (tacit("scrub", "-", stdin=LOG) for _ in range(2))
    assert first.out != second.out
    assert "--key-file" in first.err


def test_a_missing_or_short_key_is_refused(tmp_path):
    assert "none" in tacit("scrub", "-", "--key-file", tmp_path / "none", stdin=LOG, status=1).err
    (tmp_path / "short").write_text("abc\n")
    result = tacit("scrub", "-", "--key-file", tmp_path / "short", stdin=LOG, status=1)
    assert "8 bytes" in result.err and not result.out


def test_kept_figures_stay_and_kept_identifiers_do_not(key):
    result = tacit("scrub", "-", "--key-file", key, "--keep", ",".join(HEADER), stdin=LOG)
    assert tuple(result.rows[0]) == HEADER
    for number, row in enumerate(result.rows):
        was = dict(zip(HEADER, map(str, request(number)), strict=True))
        assert all(row[name] == was[name] for name in ("time", "cell", "bytes"))
        assert all(re.fullmatch("[k-z]{16}", row[name]) for name in ("imsi", "msisdn", "ip"))
    assert len({row["imsi"] for row in result.rows}) == 40
    assert "@" not in result.out
    assert "--keep imsi: its values may identify people" in result.err


def test_identifiers_are_told_by_content_without_a_header(key):
    log = log_text(map(request, range(40)), header=None, delimiter="|")
    lines = tacit(
        "scrub", "-", "--key-file", key, "--imei", 5, "--keep", "1,2,3,4,7", stdin=log
    ).out.splitlines()
    assert lines[0] == "imei|user_agent|column_1|column_2|column_3|column_4|column_7"
    assert re.fullmatch(r"\d{15}\|Dalvik.*\|1767225600(\|[k-z]{16}){3}\|100", lines[1])


def test_ids_inside_agents_are_masked_every_time(key):
    agent = f"App/1.2.3 (imei {imei('35123401', 7)}; ann@example.org; +447700900123; QX-200)"
    rows = tacit("scrub", "-", "--key-file", key, stdin=log_text([request(1, agent)] * 3, HEADER)).rows
    assert [row["user_agent"] for row in rows] == ["App/1.2.3 (imei ...; ...; +...; QX-200)"] * 3


def test_the_model_hint_is_kept(key):
    reduced = "Mozilla/5.0 (Linux; Android 10; K) Chrome/141.0.0.0 Mobile"
    rows = [(imei("35123401", serial), reduced, '"QX-200"') for serial in range(9)]
    log = log_text(rows, ("imei", "user_agent", "Sec-CH-UA-Model"))
    scrubbed = tacit("scrub", "-", "--key-file", key, stdin=log).out
    assert tacit("learn", "-", stdin=scrubbed).rows[0]["model"] == "QX-200"


def test_csv_stays_csv_and_formulas_stay_text(key):
    agents = [dalvik("QX-200") + " (KHTML, like Gecko)", '=HYPERLINK("x")', "two\nlines", 'Slate 8"', "-1+1"]
    text = io.StringIO()
    csv.writer(text).writerows(
        [("imei", "user_agent", "level"), *((imei("35123401", 1), each, -7.5) for each in agents)]
    )
    out = tacit("scrub", "-", "--key-file", key, "--keep", "level", stdin=text.getvalue()).out
    rows = list(csv.DictReader(io.StringIO(out)))
    assert [row["user_agent"] for row in rows] == [
        agents[0],
        "'" + agents[1],
        "two lines",
        agents[3],
        "'-1+1",
    ]
    assert {row["level"] for row in rows} == {"-7.5"}


def test_inputs_of_different_layouts_make_one_table_and_bad_rows_are_dropped(key, tmp_path):
    (tmp_path / "a.tsv").write_text(LOG + "ann@example.org called 447700900123\n")
    (tmp_path / "b.jsonl").write_text(
        json.dumps({"ua": dalvik("Z\t1"), "imei": imei("86000001", 1), "bytes": 9}) + "\n"
    )
    result = tacit("scrub", tmp_path / "a.tsv", tmp_path / "b.jsonl", "--key-file", key, "--keep", "bytes")
    assert len(result.rows) == 41
    assert (result.rows[-1]["user_agent"], result.rows[-1]["bytes"]) == (dalvik("Z 1"), "9")
    assert "skipped 1 row" in result.err and "ann@" not in result.out + result.err


@pytest.mark.parametrize("method", ["learned", "jaccard"])
def test_learning_from_the_output_gives_the_same_models(key, method):
    log = tacit("simulate", "--rows", 30_000).bytes
    scrubbed = tacit("scrub", "-", "--key-file", key, "--threads", 3, stdin=log).bytes
    assert scrubbed == tacit("scrub", "-", "--key-file", key, "--threads", 1, stdin=log).bytes
    before, after = (tacit("learn", "-", "--method", method, stdin=each).by_tac for each in (log, scrubbed))
    assert [(tac, row["model"], row["records"]) for tac, row in before.items()] == [
        (tac, row["model"], row["records"]) for tac, row in after.items()
    ]


def test_a_column_of_spaced_phone_numbers_is_personal(key, tmp_path):
    rows = [(imei("35123401", number), f"07700 9000{number:02}", "A/1") for number in range(40)]
    log = log_text(rows, ("imei", "msisdn", "user_agent"))
    assert "07700" not in tacit("scrub", "-", "--key-file", key, "--keep", "msisdn", stdin=log).out
    refused = tacit("learn", "-", "--key", "msisdn", "--db", tmp_path / "d.db", stdin=log, status=1)
    assert "07700" not in refused.err
