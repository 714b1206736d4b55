from fleet import PLAY, SILENT, import_list
from support import SHARED, needs_shared, tacit

LIST = f"""TAC,Manufacturer,Model
35123401,Qorex,qx 200
35123402,Qorex,QX-900
1234501,Zeta,Note 4
86000001,Samsung Korea,Galaxy Z91 Ultra 5G
{SILENT},Qorex,Hub 5
35777701,Qorex,Unseen
"""


def verdicts(db, text, *flags):
    return {
        tac: row["verdict"] for tac, row in tacit("audit", "--db", db, "-", *flags, stdin=text).by_tac.items()
    }


def test_each_tac_gets_a_verdict_ranked_by_handsets(db):
    result = tacit("audit", "--db", db, "-", stdin=LIST)
    assert [(row["tac"], row["verdict"], row["listed"], row["handsets"]) for row in result.rows] == [
        (SILENT, "unverified", "Qorex Hub 5", "11"),
        ("86000002", "missing", "", "10"),
        ("86000001", "unverified", "Samsung Korea Galaxy Z91 Ultra 5G", "9"),
        ("01234501", "agrees", "Zeta Note 4", "8"),
        ("35123402", "disagrees", "Qorex QX-900", "7"),
        ("35123401", "agrees", "Qorex qx 200", "6"),
    ]
    assert "1 of the list's 6 rows" in result.err


def test_a_catalogue_links_names_to_codes(db):
    import_list(db, PLAY)
    assert verdicts(db, LIST)["86000001"] == "agrees"
    assert verdicts(db, LIST.replace("Z91 Ultra", "Z92"))["86000001"] == "disagrees"


def test_importing_the_list_itself_proves_nothing(db):
    import_list(db, LIST)
    assert verdicts(db, LIST)["35123402"] == "disagrees"


def test_aliases_repeated_tacs_and_no_header(db):
    text = 'tac,name,name,aka\n86000001,Samsung,Galaxy Z91,"Z91,SM-Z910B/DS"\n'
    text += "35123401,Qorex,QX-900,\n35123401,Qorex,QX-200,\n"
    assert [verdicts(db, text)[tac] for tac in ("86000001", "35123401")] == ["agrees", "agrees"]
    found = verdicts(db, "35123401|QX-200\n35123402|QX-900\n")
    assert [found[tac] for tac in ("35123401", "35123402")] == ["agrees", "disagrees"]


def test_a_list_of_bare_tacs_shows_only_what_is_missing(db):
    found = verdicts(db, "35123401\n86000001\n")
    assert [found[tac] for tac in ("35123401", "35123402")] == ["unverified", "missing"]


def test_a_list_of_imeis_is_cut_to_tacs_and_masked(db):
    result = tacit("audit", "--db", db, "-", stdin="imei,model\n351234016543210,QX-200 ann@example.org\n")
    assert result.by_tac["35123401"]["listed"] == "QX-200 ..."
    assert "--tac-column" in tacit("audit", "--db", db, "-", stdin="a,b\nc,d\n", status=1).err


@needs_shared
def test_the_osmocom_list_as_it_is(db):
    for tac, model in (
        ("35060680", "NHM-5NX"),
        ("01194800", "iPhone2,1"),
        ("49502220", "Nokia 1620"),
        ("35250500", "Nokia 6230"),
    ):
        tacit("set", "--db", db, tac, model)
    rows = tacit("audit", "--db", db, SHARED / "real/osmocom-tacs.csv").by_tac
    assert [rows[tac]["verdict"] for tac in ("35060680", "01194800", "49502220", "35250500")] == [
        "agrees",
        "unverified",
        "agrees",
        "disagrees",
    ]
    assert rows["35060680"]["listed"] == "Nokia 3310"
