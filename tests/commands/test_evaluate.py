import pytest
from support import imei, tacit

ANSWERS = """tac\tmodel\tconfidence\trecords
01234501\tQorex QX-200\t0.990\t850
35123402\tzeta_note_4\t0.950\t60
35123403\tZeta 4\t0.650\t40
35123404\t\t\t30
35123405\tQX-300\t0.550\t10
35123406\t\t\t5
35123407\tLM500\t0.990\t5
"""
TRUTH = [
    ("tac", "brand", "model"),
    ("01234501", "Qorex", "QX-200"),
    ("35123402", "Zeta", "Note 4"),
    ("35123403", "Zeta", "Zeta 4+"),
    ("35123404", "Zeta", "Zeta 5"),
    ("35123405", "", ""),
    ("35123406", "", ""),
    ("35999999", "Zeta", "Zeta 6"),
]
FIGURES = {
    "head": ("100.0", "2", "2"),
    "all": ("50.0", "2", "4"),
    "records": ("92.9", "910", "980"),
    "precision": ("50.0", "2", "4"),
    "silent": ("50.0", "1", "2"),
    "confidence 0.9 to 1": ("100.0", "2", "2"),
    "confidence 0.6 to 0.7": ("0.0", "0", "1"),
    "confidence below 0.6": ("0.0", "0", "1"),
}


def table(rows, delimiter=",", ending="\n"):
    return "".join(delimiter.join(row) + ending for row in rows)


def evaluate(tmp_path, truth, *options, answers=ANSWERS, status=0):
    (tmp_path / "truth").write_bytes(truth if isinstance(truth, bytes) else truth.encode())
    return tacit("evaluate", "-", tmp_path / "truth", *options, stdin=answers, status=status)


def figures(result):
    return {row["figure"]: (row["percent"], row["right"], row["of"]) for row in result.rows}


def test_figures_and_summary(tmp_path):
    result = evaluate(tmp_path, table(TRUTH))
    assert figures(result) == FIGURES
    assert "6 TACs scored; left out 1 only in the answers and 1 only in the truth" in result.err


@pytest.mark.parametrize(
    "truth",
    [
        table(TRUTH, ";", "\r\n"),
        table(TRUTH, "\t").encode("utf-16"),
        "Checked by the lab\n\n" + table([("TAC", "Manufacturer", "Model Name"), *TRUTH[1:]]),
        table(TRUTH).replace("01234501", "1234501"),
        table(
            [("IMEI", "brand", "model"), *((imei(tac, 7), brand, model) for tac, brand, model in TRUTH[1:])]
        ),
    ],
)
def test_a_list_as_users_save_it(tmp_path, truth):
    assert figures(evaluate(tmp_path, truth)) == FIGURES


def test_misses_come_busiest_first(tmp_path):
    rows = evaluate(tmp_path, table(TRUTH), "--misses").rows
    assert [(row["tac"], row["truth"], row["answer"]) for row in rows] == [
        ("35123403", "Zeta 4+", "Zeta 4"),
        ("35123404", "Zeta 5", ""),
        ("35123405", "", "QX-300"),
    ]


def test_other_names_kinds_evidence_and_records(tmp_path):
    truth = [
        ("tac", "kind", "records", "evidence", "model", "names"),
        ("01234501", "new", "1,000", "5", "Otter", "Seal|Qorex QX-200"),
        ("35123403", "new", "10", "5", "Zeta 3", ""),
        ("35123403", "new", "10", "5", "Zeta 4", ""),
        ("35123404", "old", "10", "0", "Zeta 5", ""),
        ("35999999", "old", "10", "5", "Zeta 6", ""),
    ]
    found = figures(evaluate(tmp_path, table(truth, "\t")))
    assert (found["kind new"], found["kind old"]) == (("100.0", "2", "2"), ("0.0", "0", "1"))
    assert (found["records"], found["silent"]) == (("99.0", "1010", "1020"), ("", "0", "0"))


def test_accents_and_digits_in_other_unicode_forms(tmp_path):
    truth = "tac;model;records\n35123402;Ze\u0301ta 5;12\u00a0850\n35123403;Zeta 4;\uff14\uff10\n"
    answers = "tac\tmodel\n35123402\tZ\u00e9ta 5\n35123403\tZeta 3\n"
    assert figures(evaluate(tmp_path, truth, answers=answers))["records"] == ("99.7", "12850", "12890")


def test_bad_rows_are_counted(tmp_path):
    truth = table([*TRUTH, ("n/a", "Zeta", "Zeta 7")])
    assert "skipped 1 row" in evaluate(tmp_path, truth).err
    assert "line 9" in evaluate(tmp_path, truth, "--strict", status=1).err


@pytest.mark.parametrize(
    ("truth", "answers", "message"),
    [
        ("tac,colour\n35123402,red\n", ANSWERS, "--model-column"),
        ("model\nQX-200\n", ANSWERS, "--tac-column"),
        ("tac,model\n35999999,QX-200\n", ANSWERS, "no TAC in common"),
        (table(TRUTH), ANSWERS + "35123402\tZeta 9\t\t1\n", "line 9: a second answer"),
    ],
)
def test_errors_name_the_cause(tmp_path, truth, answers, message):
    assert message in evaluate(tmp_path, truth, answers=answers, status=1).err
