"""What evidence keeps of hosts, radio types and handsets, by every way in."""

import base64
import random

import pytest
from support import dalvik, imei, log_text, tacit

HEADER = ("imei", "rat", "host", "user_agent")
FLAGS = ("--hosts", "host", "--radio", "rat")


def calls(host, serials, tac="35123401"):
    return [(imei(tac, serial), "EUTRAN", host, "") for serial in serials]


def mapped(rows, *options):
    return tacit("map", *FLAGS, *options, stdin=log_text(rows, HEADER)).out


def hosts_of(partial):
    """{(TAC, host): (records, handsets)}"""
    lines = (line.rstrip(";").replace("\t", "|").split("|") for line in partial.splitlines())
    return {(each[1], each[3]): (int(each[4]), int(each[5])) for each in lines if each[2] == "host"}


def learn_partial(partial, *options):
    return tacit("learn", "-", "--format", "partial", *options, stdin=partial)


@pytest.fixture(scope="module")
def encrypted(tmp_path_factory):
    path = tmp_path_factory.mktemp("evidence") / "flows.tsv"
    path.write_bytes(tacit("simulate", "--encrypted", "--tacs", 200, "--rows", 60_000).bytes)
    return path


def test_a_host_needs_ten_handsets_or_goes_under_a_parent():
    rows = calls("nine.example", range(9)) * 5 + calls("10.45.3.77", [1])
    rows += calls("https://Ten.example:443/x", range(5)) + calls("ten.example.", range(5), "86000001")
    rows += [row for serial in range(12) for row in calls(f"home{serial}.eu.dyn.example", [serial])]
    assert hosts_of(mapped(rows)) == {
        ("35123401", "*"): (63, 12),
        ("35123401", ""): (46, 9),
        ("35123401", "ten.example"): (5, 5),
        ("35123401", "eu.dyn.example"): (12, 12),
        ("86000001", "*"): (5, 5),
        ("86000001", "ten.example"): (5, 5),
    }


def test_a_handset_that_returns_is_still_one():
    nights = "".join(mapped(calls("mine.example", [7])) for _ in range(12))
    reduced = tacit("reduce", stdin="".join(sorted(nights.splitlines(keepends=True)))).out
    assert hosts_of(reduced) == {("35123401", "*"): (12, 1), ("35123401", ""): (12, 1)}


def test_masked_serials_make_no_host_readable():
    assert "shop" not in mapped([("35123401xxxxxxx", "NR", "shop.example", "")] * 50)


def test_nothing_says_which_handsets_called_a_host():
    def partial(callers):
        return mapped(calls("all.example", range(40)) + calls("some.example", callers))

    assert "some.example" in partial(range(10))
    assert partial(range(10)) == partial(range(25, 35))


def test_hosts_are_read_only_when_asked_for():
    rows = [(*row[:3], dalvik("QX-200")) for row in calls("shop.example", range(40))]
    assert "shop" not in tacit("map", stdin=log_text(rows, HEADER)).out


def test_spilling_changes_nothing(encrypted, tmp_path):
    lines = encrypted.read_text().splitlines()
    column = lines[0].split("\t").index("host")
    for number in range(1, len(lines), 2):
        cells = lines[number].split("\t")
        cells[column] = f"n{number}.{cells[column]}"
        lines[number] = "\t".join(cells)
    (tmp_path / "new.tsv").write_text("\n".join(lines) + "\n")
    whole, spilled = (
        sorted(
            tacit("map", tmp_path / "new.tsv", "--hosts", "host", "--radio", "radio", *more).out.split("\n")
        )
        for more in ((), ("--memory", "1M"))
    )
    assert whole == spilled and sum("|host|" in line for line in whole) > 1000


def test_a_partial_result_gives_the_answers_of_its_log(encrypted):
    flags = ("--hosts", "host", "--radio", "radio")
    expected = tacit("learn", encrypted, *flags, "--add", "all")
    assert any(row["radio"] for row in expected.rows)
    assert learn_partial(tacit("map", encrypted, *flags).out, "--add", "all").out == expected.out


FIRST_VERSION = (
    "1|35000011|device|\t3|||AQACAA==;\n"
    "1|35000011|agent|Mozilla/5.0 (Linux; Android 10; K) 0171 2345678"
    "%0ASec-CH-UA-Model: QX-200\t3|AQACAA==;\n"
)


def test_version_1_merges_with_version_2(tmp_path):
    later = tacit("map", stdin=log_text([(imei("35000011", 5), dalvik("QX-200"))])).out
    both = tacit("reduce", stdin="".join(sorted((FIRST_VERSION * 2 + later).splitlines(keepends=True)))).out
    row = learn_partial(both, "--db", tmp_path / "d.db").rows[0]
    assert (row["model"], row["handsets"], row["records"]) == ("QX-200", "3", "7")
    assert "2345678" not in tacit("explain", "35000011", "--db", tmp_path / "d.db").out


def test_version_1_counts_once_in_a_repository(tmp_path):
    for _ in range(2):
        row = learn_partial(FIRST_VERSION, "--db", tmp_path / "d.db").rows[0]
    assert (row["model"], row["records"]) == ("QX-200", "3")


def codes_of(partial, kind):
    value = next(line for line in partial.splitlines() if f"|{kind}|" in line).rstrip(";")
    return base64.b64decode(value.rsplit("|", 1)[1])


def test_handsets_are_counted_past_the_codes_in_pieces():
    serials = random.Random(1).sample(range(1_000_000), 450_000)
    pieces = [
        tacit("map", stdin="imei\tuser_agent\n" + "".join(f"35123401{each:06}\tA/1\n" for each in part)).out
        for part in (serials[:250_000], serials[200_000:])
    ]
    assert int(learn_partial("".join(pieces)).rows[0]["handsets"]) == pytest.approx(450_000, rel=0.03)
    assert len(codes_of(pieces[0], "agent")) == 4096


def test_a_small_device_stores_only_the_codes_that_thirty_serials_share():
    codes = codes_of(mapped(calls("", range(200))), "device")
    assert 390 <= len(codes) <= 400 and len(codes) % 2 == 0 and max(codes[1::2]) < 128
