import json
import subprocess

from fleet import MODELS, import_list
from support import BUILD, dalvik, imei, log_text, tacit

SPELLINGS = [
    "35123401",
    "35123401123456",
    "351234011234560",
    "3512340112345607",
    "35-123401-123456-4",
    "35 123401 123456 4",
    "imei-351234011234564",
    "<urn:gsma:imei:35123401-123456-0;svn=01>",
    '="351234011234564"',
    "35123401xxxxxxx",
]


def test_without_arguments_it_prints_what_learn_did(tmp_path):
    learned = tacit("learn", "-", "--db", tmp_path / "d.db", stdin=tacit("simulate", "--rows", 3000).bytes)
    assert tacit("lookup", "--db", tmp_path / "d.db").out == learned.out


def test_any_spelling_as_an_argument_or_a_line(db):
    for result in (
        tacit("lookup", "--db", db, *SPELLINGS),
        tacit("lookup", "--db", db, "-", stdin="\n".join(SPELLINGS)),
    ):
        assert [(row["tac"], row["model"]) for row in result.rows] == [("35123401", "QX-200")] * len(
            SPELLINGS
        )
        assert "123456" not in result.out + result.err


def test_rows_keep_their_order_and_strangers_get_one(db):
    rows = tacit("lookup", "--db", db, "86000002", "35000000", "1234501", "000000000000000").rows
    assert [(row["tac"], row["model"], row["status"]) for row in rows] == [
        ("86000002", "X1", "model"),
        ("35000000", "", "unknown"),
        ("01234501", "Zeta Note 4", "model"),
        ("00000000", "", "bogus"),
    ]
    assert json.loads(tacit("lookup", "--db", db, "01234501", "--output", "json").out)[0]["handsets"] == 8


def test_a_saved_column_with_a_bad_line_stays_aligned(db):
    lines = [
        "IMEI;",
        imei("35123401", 1) + ";",
        "",
        "3512340;99",
        imei("01234501", 1)[1:] + ";",
        "3.51234E+14",
    ]
    result = tacit("lookup", "--db", db, "-", stdin="\r\n".join(lines).encode("utf-16"))
    assert [row["model"] for row in result.rows] == ["QX-200", "", "Zeta Note 4", ""]
    assert "scientific notation" in result.err and "line 6" in result.err and "leading zero" in result.err
    assert "line 4" in tacit("lookup", "--db", db, "-", "--strict", stdin="\n".join(lines), status=1).err


def test_lines_of_a_table(db):
    text = f"name,imei\rAnn,{imei('35123401', 1)}\r234150000000001,{imei('86000002', 1)}\r"
    result = tacit("lookup", "--db", db, "-", stdin=text)
    assert [row["model"] for row in result.rows] == ["QX-200", ""]
    assert "several of its cells" in result.err


def test_many_lines(db):
    tacs = [*MODELS, *(str(35000000 + number) for number in range(1500))]
    rows = tacit("lookup", "--db", db, "-", stdin="\n".join(imei(tac, 5) for tac in tacs)).rows
    assert [(row["tac"], row["model"]) for row in rows] == [(tac, MODELS.get(tac, "")) for tac in tacs]


def test_a_failed_lookup_never_repeats_its_input(db):
    result = tacit("lookup", "--db", db, "35123401", "447700900123", status=2)
    assert "argument 2" in result.err and "7700" not in result.err and not result.out
    result = tacit("lookup", "--db", db, "-", stdin="447700900123\nann@example.org\n", status=1)
    assert "7700" not in result.err and "ann" not in result.err


def test_a_manual_answer_that_is_a_formula_stays_text_in_csv(db):
    tacit("set", "--db", db, "35000000", "=1+1")
    assert '\n35000000,"\'=1+1",,,manual,' in tacit("lookup", "--db", db, "--output", "csv").out


def test_a_repository_learned_with_a_key(tmp_path):
    db, log = tmp_path / "d.db", log_text([("till 1", dalvik("QX-200"))] * 9, ("asset", "user_agent"))
    tacit("learn", "-", "--key", "asset", "--db", db, stdin=log)
    assert tacit("lookup", "--db", db, "till 1").rows[0]["model"] == "QX-200"
    assert "10.1" not in tacit("lookup", "--db", db, "10.1.2.3", status=2).err
    assert tacit("enrich", "--db", db, "-", "--key", "asset", stdin=log).rows[0]["model"] == "QX-200"
    assert "--key" in tacit("enrich", "--db", db, "-", stdin=log, status=2).err


def test_the_example_program(db):
    import_list(db, "tac,wlan\n35123401,yes\n35777701,no\n")
    program = [BUILD / "example_lookup", db, "35-123401-123456-4", "35777701", "35000000", "words"]
    lines = subprocess.run(program, capture_output=True, text=True, check=True).stdout.splitlines()
    assert lines[:2] == ["tac: 35123401", "model: QX-200"]
    assert [line for line in lines if line.startswith(("wlan", "not"))] == [
        "wlan: yes",
        "wlan: no",
        *["not in the repository"] * 2,
    ]
    failed = subprocess.run(
        [program[0], db.parent / "none.db", "35123401"], capture_output=True, text=True, check=False
    )
    assert failed.returncode == 1 and "no such repository" in failed.stderr


def test_threads_share_one_snapshot(db):
    imeis = "".join(imei(tac, serial) + "\n" for serial in range(5000) for tac in [*MODELS, "35000000"])
    out = subprocess.run(
        [BUILD / "bench_lookups", db, "8"], input=imeis, capture_output=True, text=True, check=True
    ).stdout
    assert list(map(int, out.split()[:3])) == [30_000, 25_000, 5000 * len("".join(MODELS.values()))]
