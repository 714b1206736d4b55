import csv
import gzip
import io
import json
import random
import re

import pytest
from fleet import MODELS, import_list
from support import imei, log_text, tacit

QX, ZETA, NEW = imei("35123401", 1), imei("01234501", 1), imei("35000000", 1)


def enrich(db, text, *flags):
    return tacit("enrich", "--db", db, "-", "--add", "model", *flags, stdin=text).out


def test_the_default_columns(db):
    import_list(db, "model,wlan\nQX-200,yes\n")
    rows = tacit(
        "enrich", "--db", db, "-", stdin=log_text([(QX, 1), (NEW, 2), ("", 3), ("0" * 15, 4)], ("imei", "n"))
    ).rows
    assert list(rows[0]) == ["imei", "n", "model", "brand", "family", "status", "wlan"]
    assert [(row["model"], row["status"], row["wlan"]) for row in rows] == [
        ("QX-200", "model", "yes"),
        ("", "unknown", ""),
        ("", "", ""),
        ("", "bogus", ""),
    ]


# The guillemets hold what enrich must add.
LOGS = {
    "as saved": f'\ufeffExport\r\n\r\nimei;note«;model»\r\n{QX};" a;""b"" "«;QX-200»\r\n'
    f"\r\n{ZETA};=1+1«;Zeta Note 4»",
    "joined": f"#imei\tn«\tmodel»\n{QX}\t1«\tQX-200»\n#imei\tn«\tmodel»\n{NEW}\t2«\t»\n",
    "no header": f"1|{QX}|«|QX-200»\n2|{ZETA}|x«|Zeta Note 4»\n",
    "several lines": f'imei,note«,model»\n{QX},"a\nb"«,QX-200»\n{ZETA},c«,Zeta Note 4»\n',
    "bare commas": f"imei,user_agent,n«,model»\n{QX},A/1.0 (KHTML, like Gecko),«,QX-200»\n"
    f"{QX},B/1.0,2«,QX-200»\n",
    "ragged": f"imei,a,b«,model»\n{QX},1«,,QX-200»\n{QX},1«,,QX-200»\n"
    f"{QX},1,2«,QX-200»\n{QX},1,2«,QX-200»\n{QX},1,«,QX-200»\n",
    "closing delimiter": f"imei|n«|model»\n{QX}|1«|QX-200»|\n{QX}|2«|QX-200»|\n",
    "spare delimiter": f"imei,n«,model»\n{QX},1«,QX-200»,,\n{QX},2«,QX-200»\n{QX},«,QX-200»\n",
    "bad rows": f"imei\ta\tb«\tmodel»\n{QX}\t1\t2«\tQX-200»\nnoise\n# note\nwords\t1\t2«\t»\n",
    "taken name": f"imei\tModel\ttacit_model«\ttacit_tacit_model»\n{QX}\ta\tb«\tQX-200»\n",
    "only a header": "imei\tuser_agent«\tmodel»\n",
    "json": f'{{"imei": {QX}, "a": {{"b": 1.50}}«,"model":"QX-200"»}} \n{{}}\n{{"a": 1«,"model":""»}}\n',
    "zeek": f"#separator \\x09\n#fields\timei\tn«\tmodel»\n#types\tstring\tcount«\tstring»\n"
    f"{QX}\t1«\tQX-200»\n#close\t1\n"
    f"#separator \\x09\n#fields\tn\timei«\tmodel»\n#types\tcount\tstring«\tstring»\n1\t{NEW}«\t-»\n",
    "w3c": f'#Version: 1.0\n#Fields: date imei« model»\n2026-01-01 {ZETA}« "Zeta Note 4"»\n'
    f"2026-01-01 {NEW}« -»\n",
}


@pytest.mark.parametrize("name", LOGS)
def test_every_byte_of_the_log_stays(db, name):
    original = re.sub("«.*?»", "", LOGS[name])
    assert enrich(db, original) == re.sub("[«»]", "", LOGS[name])


def test_a_combined_log_joined_to_sessions(db, tmp_path):
    (tmp_path / "s.csv").write_text(f"ip,start,end,imei\n10.0.0.1,2026-01-01 00:00,2026-01-02 00:00,{QX}\n")
    line = '10.0.0.{} - - [01/Jan/2026:12:00:00 +0000] "GET / HTTP/1.1" 200 5 "-" "A/1.0"'
    out = enrich(db, f"{line.format(1)}\n{line.format(2)}\n", "--sessions", tmp_path / "s.csv")
    assert out == f'{line.format(1)} "QX-200"\n{line.format(2)} "-"\n'


def test_added_cells_stay_text(db):
    values = ['=HYPERLINK("x")', "@a", "a;=1", "-5", '8" wide']
    text = io.StringIO()
    csv.writer(text).writerows([("model", "=a", *"bcde"), ("QX-200", *values)])
    import_list(db, text.getvalue())
    header, row = csv.reader(io.StringIO(tacit("enrich", "--db", db, "-", stdin=f"imei,x\n{QX},=2\n").out))
    assert (row[1], header[-5], row[-5:]) == ("=2", "'=a", ["'" + values[0], "'@a", *values[2:]])
    assert (
        list(json.loads(tacit("enrich", "--db", db, "-", stdin=f'{{"imei":"{QX}"}}').out).values())[-5:]
        == values
    )


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_order_holds_across_blocks_and_threads(db, tmp_path, pack):
    pick = random.Random(1)
    tacs = [pick.choice([*MODELS, "35000000", "35000001"]) for _ in range(30_000)]
    rows = [(n, imei(tac, n), "x" * pick.randrange(90)) for n, tac in enumerate(tacs)]
    (tmp_path / "log").write_bytes(pack(log_text(rows, ("n", "imei", "pad")).encode()))
    out = tacit("enrich", "--db", db, tmp_path / "log", "--add", "tac,model", "--threads", 4).out
    wanted = [(*row, tac, MODELS.get(tac, "")) for row, tac in zip(rows, tacs, strict=True)]
    assert out == log_text(wanted, ("n", "imei", "pad", "tac", "model"))


def test_several_files_make_one_table(db, tmp_path):
    for name, text in ("a", f"imei,n\n{QX},1"), ("b", f"imei,n\n{NEW},2\n"), ("c", f"n,imei\n3,{QX}\n"):
        (tmp_path / name).write_text(text)
    out = tacit("enrich", "--db", db, tmp_path / "a", tmp_path / "b", "--add", "model").out
    assert out == f"imei,n,model\n{QX},1,QX-200\n{NEW},2,\n"
    assert "each on its own" in tacit("enrich", "--db", db, tmp_path / "a", tmp_path / "c", status=1).err


def test_an_overlong_line_is_left_out_whole(db, tmp_path):
    rows = f"{QX}\t1\n" * 50
    (tmp_path / "log").write_text(f"imei\tn\n{rows}{'x' * (3 << 20)}\n{rows}")
    result = tacit("enrich", "--db", db, tmp_path / "log", "--add", "model")
    assert result.out == "imei\tn\tmodel\n" + f"{QX}\t1\tQX-200\n" * 100
    assert "1 MiB" in result.err


def test_an_unknown_column_is_a_wrong_call(db):
    assert (
        "only tac, model"
        in tacit("enrich", "--db", db, "-", "--add", "wlan", stdin=f"imei\n{QX}\n", status=2).err
    )
