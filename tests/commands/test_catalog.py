import sqlite3
from contextlib import closing

from fleet import PLAY, SILENT, import_list
from support import dalvik, imei, log_text, tacit

GSMA = (
    "TAC|Marketing Name|Internal Model Name|Manufacturer|Bands|Allocation Date|"
    "IMEI Quantity Support|NFC|WLAN|Device Type\n"
    "35123401|Otter One|QX-200|Qorex Ltd|GSM 850 900 1800 1900,LTE FDD BAND 3|12-Jan-2024|2|Y|Y|Smartphone\n"
    f"{SILENT}|Hub 5|H5|Qorex Ltd|GSM 900|03-Feb-2021|1|N|Y|Router\n"
    "1777701|Unseen|U1|Qorex Ltd|700-800-900-1800|03-Feb-2021|1|N|N|Module\n"
)


def column(db, name):
    return {tac: row[name] for tac, row in tacit("lookup", "--db", db).by_tac.items() if row[name]}


def test_google_plays_file(db):
    result = import_list(db, PLAY)
    assert "3 of the 6 TACs" in result.err
    both = "Otter One / Otter One, Max"
    assert column(db, "Marketing Name") == {
        "35123401": both,
        "35123402": both,
        "86000001": "Galaxy Z91 Ultra",
    }


def test_the_gsma_layout_also_describes_tacs_without_an_answer(db):
    assert "masked" not in import_list(db, GSMA).err
    assert column(db, "Device Type") == {"35123401": "Smartphone", SILENT: "Router"}
    first, unseen = tacit("lookup", "--db", db, "35123401", "01777701").rows
    assert (first["model"], first["Bands"], first["IMEI Quantity Support"]) == (
        "QX-200",
        "GSM 850 900 1800 1900,LTE FDD BAND 3",
        "2",
    )
    assert (unseen["status"], unseen["Marketing Name"], unseen["Bands"]) == (
        "unknown",
        "Unseen",
        "700-800-900-1800",
    )


def test_models_match_in_any_spelling_and_clashing_columns_are_renamed(db):
    import_list(
        db, "Our phones;;\n\nModel;Brand;status\nqx 200;Qorex;old\nSamsung SM-Z910B;;new\nNote 4;Zeta;gone\n"
    )
    assert column(db, "catalog_status") == {
        "35123401": "old",
        "35123402": "old",
        "86000001": "new",
        "01234501": "gone",
    }


def test_a_short_name_needs_the_right_brand(db):
    tacit("set", "--db", db, "86000002", "X1", "--brand", "Nokia")
    import_list(db, "brand,model,price\nLG,X1,100\n")
    assert column(db, "price") == {}
    import_list(db, "brand,model,price\nLG,X1,100\nNokia,X1,200\n,X1,300\n")
    assert column(db, "price") == {"86000002": "200"}


def test_a_tac_beats_a_model_and_a_later_list_an_earlier(db):
    import_list(db, "tac,WLAN\n35123401,by tac\n", name="a.csv")
    import_list(db, "model,wlan\nQX-200,old\nX1,old\n", name="b.csv")
    import_list(db, "model,Wlan\nQX-200,new\nX1,\n", name="c.csv")
    assert column(db, "WLAN") == {"35123401": "by tac", "35123402": "new", "86000002": "old"}


def test_a_price_list_by_marketing_name(db):
    import_list(db, "Model,price\nSamsung Galaxy Z91 Ultra,999\n", name="prices.csv")
    import_list(db, PLAY)
    assert column(db, "price") == {"86000001": "999"}


def test_prices_with_exponents_are_no_tacs(db):
    import_list(db, "model,price\nX1,1.5E+03\0\n")
    import_list(db, "model,price\nQX-200,2.5E+03\n", name="more.csv")
    assert column(db, "price") == {"86000002": "1.5E+03", "35123401": "2.5E+03", "35123402": "2.5E+03"}


def test_replacing_listing_and_removing(db):
    import_list(db, "model,wlan\nQX-200,y\nX1,y\n")
    assert "replaced" in import_list(db, "model,wlan\nX1,n\n").err
    for model in "SM-Z910B", "Zeta Note 4":
        tacit("catalog", "--db", db, "-", stdin=f"model,wlan\n{model},y\n")
    assert column(db, "wlan") == {"86000002": "n", "86000001": "y", "01234501": "y"}
    tacit("catalog", "--db", db, "--remove", "-")
    assert [(row["name"], row["rows"], row["columns"]) for row in tacit("catalog", "--db", db).rows] == [
        ("list.csv", "1", "wlan")
    ]
    assert "no catalogue named" in tacit("catalog", "--db", db, "--remove", "other.csv", status=1).err


def test_a_catalogue_applies_to_what_is_learned_later_and_survives_a_merge(db, tmp_path):
    site = tmp_path / "site.db"
    import_list(site, "model,nfc\nNew 7,y\nX1,n\n")
    tacit(
        "learn", "-", "--db", site, stdin=log_text((imei("35555501", n), dalvik("New 7")) for n in range(6))
    )
    assert column(site, "nfc") == {"35555501": "y"}
    for _ in range(2):
        tacit("merge", "--db", db, site)
    assert column(db, "nfc") == {"35555501": "y", "86000002": "n"}
    assert len(tacit("catalog", "--db", db).rows) == 1


def test_no_identifier_reaches_the_file(db):
    rows = [
        (
            imei("35123401", 654321 + n),
            f"4477009001{n:02}",
            f"ann{n}@example.org",
            f"lent, ask bob@example.org or see the desk on {n}",
        )
        for n in range(4)
    ]
    result = import_list(db, log_text(rows, ("imei", "contact", "owner", "note")), name="351234016543210.tsv")
    assert "left out column 2 (contact)" in result.err and "left out column 3 (owner)" in result.err
    stored = b"".join(path.read_bytes() for path in db.parent.glob("devices.db*"))
    assert b"lent, ask" in stored
    assert not any(each in stored for each in (b"65432", b"7700900", b"example.org"))


def test_a_bad_list_changes_nothing(db):
    import_list(db, "tac,wlan\n35123401,y\n")
    before = db.read_bytes()
    assert "line 3" in import_list(db, "tac,wlan\n35123401,n\n12,n\n", "--strict", status=1).err
    assert "scientific" in import_list(db, "tac,wlan\n3.51E+07,n\n", status=1).err
    assert "--model-column" in import_list(db, "article,wlan\nX1,n\n", status=1).err
    assert "header" in import_list(db, "35123401,n\n35123402,n\n", status=1).err
    assert "only a header" in import_list(db, "model,wlan\n", status=1).err
    assert db.read_bytes() == before
    import_list(db, "article,wlan\nX1,n\n", "--model-column", "article", name="other.csv")
    assert column(db, "wlan") == {"35123401": "y", "86000002": "n"}


def test_the_view_gives_each_cell(db):
    import_list(db, 'model,"a ""b""",c\nX1,"8"" \\t\nwide",\n')
    with closing(sqlite3.connect(db)) as connection:
        assert connection.execute("SELECT * FROM catalog").fetchall() == [
            ("list.csv", None, "X1", 'a "b"', '8" \\t wide')
        ]
