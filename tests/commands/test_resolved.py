"""One record for each TAC: its attributes, their precedence, and the ways to read it."""

import contextlib
import io
import sqlite3
import subprocess
import zipfile
from xml.etree import ElementTree

import pytest
from fleet import PLAY, SILENT, import_list
from reports import learn, phones
from support import BUILD, ROOT, dalvik, imei, log_text, needs_plain_build, tacit

ATTRIBUTES = ["name", "type", "os", "radio", "volte"]
GSMA = "TAC|Marketing Name|Internal Model Name|Manufacturer|Device Type|WLAN\n"


def record(db, tac, *columns):
    (row,) = tacit("lookup", "--db", db, tac, "--add", "all").rows
    return tuple(row[column] for column in columns)


def test_attributes_come_last_and_only_when_asked_for(db, tmp_path):
    log = log_text(phones("35123401", dalvik("QX-200"), 9))
    for command in (
        ["learn", "-"],
        ["learn", "-", "--db", db],
        ["lookup", "--db", db],
        ["enrich", "-", "--db", db],
    ):
        usual = list(tacit(*command, stdin=log).rows[0])
        assert list(tacit(*command, "--add", "all", stdin=log).rows[0]) == usual + ATTRIBUTES
        assert not set(usual) & set(ATTRIBUTES)
        assert "no such column" in tacit(*command, "--add", "colour", stdin=log, status=2).err
    assert tacit("learn", "-", "--add", "os,type", stdin=log).out.endswith("\tAndroid 14\tphone\n")
    tacit("learn", "-", "--db", tmp_path / "new.db", "--add", "colour", stdin=log, status=2)
    assert not (tmp_path / "new.db").exists()


def test_names_need_no_catalogue(db):
    log = log_text(phones("35000001", "Maps/1 (iPhone14,2; iOS 17.1; Scale/3.00)", 9))
    for flags in ([], ["--db", db]):
        row = tacit("learn", "-", *flags, "--add", "all", stdin=log).by_tac["35000001"]
        assert (row["model"], row["name"], row["type"]) == ("iPhone14,2", "iPhone 13 Pro", "phone")
    assert record(db, "86000001", "name") == ("Samsung SM-Z910B",)
    assert record(db, SILENT, "name") == ("",)


def test_manual_comes_before_catalogued_and_that_before_inferred(db):
    import_list(db, PLAY, name="play.csv")
    assert record(db, "86000001", "name", "type") == ("Galaxy Z91 Ultra", "phone")
    import_list(
        db,
        f"{GSMA}86000001|Galaxy Tab Z|SM-Z910B|Samsung Co|Tablet|Y\n{SILENT}|Hub 5|H5|Qorex Ltd|Router|Y\n",
    )
    assert record(db, "86000001", "name", "type", "brand") == ("Galaxy Tab Z", "tablet", "Samsung")
    assert record(db, SILENT, "model", "name", "type", "brand") == ("", "Hub 5", "router", "Qorex")
    tacit("set", "--db", db, "86000001", "--name", "Ours", "--type", "watch")
    assert record(db, "86000001", "model", "name", "type") == ("SM-Z910B", "Ours", "watch")


def test_a_new_model_loses_the_old_one_s_marketing_name(db):
    import_list(db, PLAY, name="play.csv")
    import_list(db, f"{GSMA}86000001|Galaxy Tab Z|SM-Z910B|Samsung|Tablet|Y\n")
    tacit("set", "--db", db, "86000001", "SM-Z920B")
    assert record(db, "86000001", "name", "Marketing Name", "WLAN") == ("Galaxy Z92", "Galaxy Z92", "Y")
    tacit("set", "--db", db, "86000001", "K9", "--brand", "Brivo")
    assert record(db, "86000001", "name", "Marketing Name") == ("Brivo K9", "")


def test_a_catalogue_s_column_keeps_its_name_and_values(db):
    import_list(db, "model,type\nQX-200,premium\n")
    assert record(db, "35123401", "type", "tacit_type") == ("premium", "phone")


def test_not_known_is_an_empty_cell(db):
    import_list(db, "model,WLAN\nQX-200,Y\n", name="own.csv")
    import_list(db, f"{GSMA}35123401|Not Known|Not Known|Not Known|Not Known|Not Known\n")
    assert record(db, "35123401", "WLAN", "Marketing Name", "name") == ("Y", "", "QX-200")
    assert tacit("audit", "--db", db, db.parent / "list.csv").by_tac["35123401"]["verdict"] == "missing"


def test_the_view_tacs_follows_every_update(db, tmp_path):
    learn(tmp_path / "other.db", phones("35000002", dalvik("QX-400"), 9))
    (tmp_path / "day.tsv").write_text(log_text(phones("35000003", dalvik("QX-500"), 9)))
    for update in (
        lambda: learn(db, phones("35000001", dalvik("QX-300"), 9)),
        lambda: import_list(db, PLAY),
        lambda: tacit("set", "--db", db, SILENT, "--type", "router"),
        lambda: tacit("merge", "--db", db, tmp_path / "other.db"),
        lambda: tacit("watch", tmp_path / "day.tsv", "--db", db, "--once"),
        lambda: tacit("catalog", "--db", db, "--remove", "list.csv"),
    ):
        update()
        printed = tacit("lookup", "--db", db, "--add", "all").rows
        with contextlib.closing(sqlite3.connect(db)) as connection:
            connection.row_factory = sqlite3.Row
            viewed = [dict(row) for row in connection.execute("SELECT * FROM tacs")]
        kinds = {"confidence": float, "jaccard": float, "handsets": int, "records": int}
        assert viewed == [
            {name: kinds.get(name, str)(cell) if cell else None for name, cell in row.items()}
            for row in printed
        ]


def test_a_workbook_keeps_text_as_text(db):
    tacit("set", "--db", db, "01234501", "=1+1 机型", "--brand", "<r>_x0041_</r>")
    book = zipfile.ZipFile(io.BytesIO(tacit("lookup", "--db", db, "01234501", "--output", "xlsx").bytes))
    sheet = ElementTree.fromstring(book.read("xl/worksheets/sheet1.xml"))
    cells = [(cell.get("t"), "".join(cell.itertext())) for cell in sheet.findall(".//{*}row")[1]]
    assert cells[:3] == [("inlineStr", text) for text in ("01234501", "=1+1 机型", "<r>_x005F_x0041_</r>")]
    assert cells[-1] == (None, "8") and sheet.find(".//{*}f") is None


DAY = log_text(
    [
        (imei(tac, serial), f"2026-01-0{day}T12:00:00Z", f"26201000000{serial // 2:04}")
        for day, tac, count in ((1, "35123401", 12), (2, "86000001", 8), (2, "86000002", 6), (3, SILENT, 6))
        for serial in range(count)
    ],
    ("imei", "time", "imsi"),
)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--by name --top 1", [("QX-200", "12"), ("(other)", "20")]),
        ("--by model --since 2026-01-02 --until 2026-01-03", [("SM-Z910B", "8"), ("X1", "6")]),
        ("--by os", [("Android 14", "26"), ("(unknown)", "6")]),
    ],
)
def test_usage_by_attribute_rank_and_time(db, flags, expected):
    rows = tacit("usage", "--db", db, "-", *flags.split(), stdin=DAY).rows
    assert [(row[flags.split()[1]], row["handsets"]) for row in rows] == expected


def test_usage_counts_subscribers_without_showing_them(db):
    result = tacit("usage", "--db", db, "-", "--by", "model", "--top", 1, "--distinct", "imsi", stdin=DAY)
    assert [row["imsi_distinct"] for row in result.rows] == [
        "6",
        "4",
    ] and "26201" not in result.out + result.err


def test_a_share_that_matches_nothing_warns(db):
    usage = ("usage", "--db", db, "-", "--by", "status", "--share")
    assert tacit(*usage, "os=android", stdin=DAY).rows[0]["share"] == "1.0000"
    assert "no device has that value" in tacit(*usage, "type=fone", stdin=DAY).err


def test_enrich_converts_when_asked(db):
    log = log_text([(imei("35123401", 1), "a,b"), ("none", "c")], ("imei", "model"))
    assert tacit("enrich", "--db", db, "-", "--add", "model", "--output", "csv", stdin=log).out == (
        f'imei,model,tacit_model\n{imei("35123401", 1)},"a,b",QX-200\nnone,c,\n'
    )


@needs_plain_build
def test_lookups_link_without_the_libraries_for_captures_and_kafka(db, tmp_path):
    needed = ["glib-2.0", "sqlite3", "libsodium", "libxxhash", "libzstd", "json-c"]
    libraries = subprocess.check_output(["pkg-config", "--libs", *needed], text=True).split()
    sources = [ROOT / "examples/lookup.c", BUILD / "libtacit_static.a"]
    subprocess.run(["cc", *sources, f"-I{ROOT}/include", *libraries, "-lm", "-o", tmp_path / "a"], check=True)
    assert "model: QX-200" in subprocess.check_output([tmp_path / "a", db, "35123401"], text=True)
