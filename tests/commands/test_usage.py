import random
from collections import defaultdict

import pytest
from fleet import MODELS, SILENT, import_list
from support import imei, log_text, tacit

HEADER = ("imei", "cell", "bytes")


def visits(tac, cell, handsets, size=10):
    return [(imei(tac, serial), cell, size) for serial in range(handsets)]


def usage(db, rows, *flags, header=HEADER, delimiter="\t", status=0):
    return tacit("usage", "--db", db, "-", *flags, stdin=log_text(rows, header, delimiter), status=status)


def lines(result):
    return [line.split("\t") for line in result.out.splitlines()]


def test_by_model_with_small_groups_folded(db):
    rows = visits("35123401", 1, 4) * 2 + visits("35123402", 1, 4) + visits(SILENT, 1, 5)
    rows += visits("86000001", 1, 4, 1) + visits("86000002", 1, 3, 1)
    assert lines(usage(db, rows, "--by", "model", "--sum", "bytes")) == [
        ["model", "records", "handsets", "share", "bytes"],
        ["QX-200", "12", "8", "0.4000", "120"],
        ["(unknown)", "5", "5", "0.2500", "50"],
        ["(other)", "7", "7", "0.3500", "7"],
    ]
    assert len(usage(db, rows, "--by", "model", "--min-handsets", 1).rows) == 4


def test_the_share_of_wlan_handsets_in_each_cell(db):
    import_list(db, 'model,WLAN,bands\nQX-200,Yes,"B3, B20"\nX1,N,B3\n')
    rows = (
        visits("35123401", 7, 6) * 3
        + visits("86000002", 7, 3)
        + visits(SILENT, 7, 1)
        + visits("86000002", 8, 5)
    )
    rows += visits("35123401", 9, 2) + visits("35123401", 10, 3)
    assert lines(usage(db, rows, "--by", "cell", "--share", "wlan")) == [
        ["cell", "records", "handsets", "WLAN_handsets", "WLAN_unknown", "share"],
        ["7", "22", "10", "6", "1", "0.6000"],
        ["8", "5", "5", "0", "0", "0.0000"],
        ["(other)", "5", "3", "3", "0", "1.0000"],
    ]
    assert usage(db, rows, "--by", "cell", "--share", "bands=b20").rows[0]["share"] == "0.6000"
    assert "'bands=B3" in usage(db, rows, "--by", "cell", "--share", "bands", status=2).err


def test_two_columns_fold_from_the_right(db):
    rows = visits("35123401", 10, 5) + visits("86000001", 10, 2) + visits("86000002", 10, 3)
    rows += visits("35123401", 9, 6) + visits("86000002", 9, 2) + visits("86000002", 8, 1)
    assert lines(usage(db, rows, "--by", "cell,model"))[1:] == [
        ["9", "QX-200", "6", "6", "0.7500"],
        ["10", "QX-200", "5", "5", "0.5000"],
        ["10", "(other)", "5", "5", "0.5000"],
        ["(other)", "(other)", "3", "2", ""],
    ]


def test_counts_and_sums_are_exact_on_any_threads(db):
    pick = random.Random(2)
    rows = [
        (
            imei(pick.choice(list(MODELS)), pick.randrange(9000)),
            pick.randrange(30),
            f"{pick.randrange(10**12)}.{n % 10}",
        )
        for n in range(40_000)
    ]
    handsets, tenths = defaultdict(set), defaultdict(int)
    for number, cell, size in rows:
        handsets[str(cell), MODELS[number[:8]]].add(number)
        tenths[str(cell), MODELS[number[:8]]] += int(size.replace(".", ""))
    one, many = (
        usage(db, rows, "--by", "cell", "--by", "model", "--sum", 3, "--threads", count) for count in (1, 4)
    )
    assert one.out == many.out
    assert {(row["cell"], row["model"]): (int(row["handsets"]), row["bytes"]) for row in many.rows} == {
        key: (len(handsets[key]), f"{total // 10}.{total % 10}".removesuffix(".0"))
        for key, total in tenths.items()
    }


def test_numbers_as_spreadsheets_write_them(db):
    def total(sizes, delimiter, *flags, status=0):
        rows = [(imei("35123401", 1), 1, size) for size in sizes]
        return usage(db, rows, "--by", "model", "--sum", "bytes", *flags, delimiter=delimiter, status=status)

    assert total(["1.000,5", "2,25"], ";").rows[0]["bytes"] == "1002.75"
    assert total(['"1,000"', "2", ""], ",").rows[0]["bytes"] == "1002"
    assert "thousands or decimals" in total(["1,000", "2"], ";", status=1).err
    assert "--decimal" in total(["1.000", "2"], ";", status=1).err
    assert total(["1.000", "2"], ";", "--decimal", "comma").rows[0]["bytes"] == "1002"
    result = total(["1", "lots", "2"], "\t")
    assert (result.rows[0]["records"], result.rows[0]["bytes"]) == ("3", "3") and "line 3" in result.err


PEOPLE = [
    (
        imei("35123401", n),
        f"23415{n:010}",
        f"4477009{n:05}",
        f"10.0.0.{n}",
        f"ann{n}@example.org",
        268435000 + n % 2,
    )
    for n in range(20)
]


@pytest.mark.parametrize("header", [("imei", "imsi", "msisdn", "ip", "user", "eci"), tuple("abcdef"), None])
@pytest.mark.parametrize("flag", ["--by", "--sum"])
def test_columns_that_identify_people_are_refused(db, header, flag):
    for column in range(1, 6):
        result = usage(
            db,
            PEOPLE,
            "--imei",
            1,
            "--by",
            "model",
            flag,
            column,
            "--min-handsets",
            1,
            header=header,
            status=2,
        )
        assert not result.out and not any(str(cell) in result.err for row in PEOPLE for cell in row)


def test_long_cell_ids_are_not_taken_for_phone_numbers(db):
    assert [row[0] for row in lines(usage(db, PEOPLE, "--imei", 1, "--by", 6, header=None))] == [
        "column_6",
        "268435000",
        "268435001",
    ]
    rows = visits("35123401", "234151234567890", 2) + visits("35123401", "234-15-1234-56789", 1)
    assert len(usage(db, rows, "--by", "cell", "--min-handsets", 1).rows) == 2


def test_stray_ids_in_an_ordinary_column_are_masked(db):
    strays = ["234150000000001", "447700900123", "10.1.2.3", "ann@example.org", "35-123401-123456-4"]
    rows = visits("35123401", 7, 60) + [(imei("35123401", n), each, 1) for n, each in enumerate(strays)]
    assert [row["cell"] for row in usage(db, rows, "--by", "cell", "--min-handsets", 1).rows] == ["7", "..."]


def test_a_tracking_area_code_and_masked_serials(db):
    result = usage(
        db,
        [("35123401xxxxxxx", 4711, 1)] * 3,
        "--by",
        "tac",
        "--min-handsets",
        0,
        header=("imei", "TAC", "bytes"),
    )
    assert lines(result)[1] == ["35123401", "3", "0", ""]
    assert "--by 2" in result.err and "without a serial" in result.err


def test_wrong_calls_and_the_memory_limit(db):
    assert "--by model" in usage(db, visits("35123401", 1, 1), status=2).err
    assert "no such column" in usage(db, visits("35123401", 1, 1), "--by", "nfc", status=2).err
    rows = [(imei("35123401", n), n, 1) for n in range(9000)]
    assert "--memory" in usage(db, rows, "--by", "cell", "--memory", "1M", status=1).err
