"""The list of TACs that need a person, and taking their answers back."""

import csv
import io

import pytest
from fleet import SILENT
from reports import learn, phones
from support import dalvik, imei, tacit

UNNAMED, MIXED = "01000009", "86000009"


@pytest.fixture
def db(db):
    guests = [(imei(MIXED, serial), dalvik(f"QX-{serial}00")) for serial in range(1, 21)]
    learn(db, guests + phones(UNNAMED, "okhttp/4.9.0", 3))
    return db


def review(db):
    return list(csv.DictReader(io.StringIO(tacit("lookup", "--db", db, "--review", "--output", "csv").out)))


def give_back(db, rows, delimiter=",", encoding="utf-8-sig", status=0):
    with (db.parent / "edited.csv").open("w", newline="", encoding=encoding) as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return tacit("set", "--db", db, "--from", db.parent / "edited.csv", status=status)


def records(db):
    rows = tacit("lookup", "--db", db, "--add", "all").by_tac
    return {
        tac: tuple(row[name] for name in ("status", "model", "brand", "name", "type"))
        for tac, row in rows.items()
    }


def test_the_list_has_the_most_handsets_first_with_reasons(db):
    rows = review(db)
    assert [row["tac"] for row in rows] == [MIXED, SILENT, UNNAMED]
    assert all(row["reason"] for row in rows) and rows[0]["runner_up"].startswith("QX-")


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8-sig"), (";", "utf-8"), ("\t", "utf-16")])
def test_edits_come_back_from_a_spreadsheet_as_one_update(db, delimiter, encoding):
    expected, rows = records(db), review(db)
    rows[0]["type"] = "Router"
    rows[2] |= {"tac": UNNAMED.lstrip("0"), "model": "K9, é", "brand": "Brivo"}
    give_back(db, [*rows, dict.fromkeys(rows[0], "")], delimiter, encoding)
    expected[MIXED] = ("manual", "", "", "", "router")
    expected[UNNAMED] = ("manual", "K9, é", "Brivo", "Brivo K9, é", expected[UNNAMED][4])
    assert records(db) == expected
    assert list(tacit("changes", "--db", db).by_tac) == [UNNAMED, MIXED]
    assert [row["tac"] for row in review(db)] == [SILENT]


def test_an_untouched_row_is_no_answer_even_after_a_later_load(db):
    rows = review(db)
    learn(db, phones(SILENT, dalvik("QX-700"), 30))
    before = records(db)
    assert "0 manual answers" in give_back(db, rows).err
    assert records(db) == before


def test_an_inferred_router_can_be_confirmed_or_refuted_without_the_other_columns(db):
    guests = [
        (imei(MIXED, serial), "Mozilla/5.0 (Windows NT 10.0; Win64; x64) Chrome/120") for serial in range(21)
    ]
    learn(db, guests)
    assert (review(db)[0]["type"], review(db)[0]["inferred_type"]) == ("", "router")
    rows = [{name: row[name] for name in ("tac", "model", "brand", "name", "type")} for row in review(db)]
    assert "0 manual answers" in give_back(db, rows).err
    tacit("set", "--db", db, MIXED, "QX-100")
    assert records(db)[MIXED] == ("manual", "QX-100", "", "QX-100", "")
    tacit("set", "--db", db, MIXED, "--remove")
    give_back(db, [rows[0] | {"type": "router"}, *rows[1:]])
    assert [row["tac"] for row in review(db)] == [SILENT, UNNAMED]


def test_a_list_of_one_s_own_confirms_and_replaces(db):
    rows = [
        {"TAC": "35123401", "Model": "QX-200", "Name": "", "Type": ""},
        {"TAC": "86000001", "Model": "SM-Z920B", "Name": "Samsung SM-Z910B", "Type": "tablet"},
        {"TAC": "86000002", "Model": "", "Name": "Hub", "Type": "router"},
        {"TAC": "35123402", "Model": "", "Name": "Otter", "Type": ""},
        {"TAC": "35777701", "Model": "", "Name": "", "Type": "module"},
    ]
    give_back(db, rows)
    assert [records(db)[row["TAC"]] for row in rows] == [
        ("manual", "QX-200", "", "QX-200", "phone"),
        ("manual", "SM-Z920B", "", "SM-Z920B", "tablet"),
        ("manual", "", "", "Hub", "router"),
        ("model", "QX-200", "", "Otter", "phone"),
        ("manual", "", "", "", "module"),
    ]


def test_a_model_may_be_nine_digits(db):
    tacit("set", "--db", db, SILENT, "100071485")
    tacit("catalog", "--db", db, "-", stdin="model,Marketing Name\n100071485,Onn 7\nK9,Nine\nK8,Eight\n")
    assert records(db)[SILENT][:4] == ("manual", "100071485", "", "Onn 7")


def test_manual_attributes_outlive_loads_and_merges(db, tmp_path):
    tacit("set", "--db", db, SILENT, "--type", "router", "--name", "Hub", "--brand", "Brivo")
    learn(db, phones(SILENT, dalvik("QX-700"), 30))
    tacit("merge", "--db", tmp_path / "all.db", db)
    assert records(tmp_path / "all.db")[SILENT] == ("manual", "", "Brivo", "Hub", "router")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"3512,K9,", "8 digits"),
        (b"3.51E+07,K9,", "scientific"),
        (b",K9,", "empty"),
        (b"35123402,K9,toaster", "a type is one of"),
        (b"35123402,K9 351234011234564,", "looks like an IMEI"),
        (b"35123401,K8,", "another answer"),
        (b"35123402,K9,phone,extra,cells", "line 4"),
    ],
)
def test_a_bad_row_is_named_and_changes_nothing(db, line, cause):
    before = records(db)
    content = b"tac,model,type\n35123401,K9,\n86000001,K7,phone\n" + line + b"\n86000002,K6,\n"
    message = tacit("set", "--db", db, "--from", "-", stdin=content, status=1).err
    assert "line 4" in message and cause in message and "351234011234564" not in message
    assert records(db) == before
