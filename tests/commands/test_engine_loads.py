"""How the Hadoop and Spark drivers name their loads. It needs neither engine."""

import importlib

from support import ROOT, TACIT, tacit


def test_a_job_replaces_only_the_files_that_it_read_again(tmp_path, monkeypatch, capfd):
    monkeypatch.syspath_prepend(ROOT / "engines")
    monkeypatch.setenv("TACIT", str(TACIT))
    recognition = importlib.import_module("tacit_engines.recognition")
    for day in 1, 2, 3:
        (tmp_path / f"{day}.tsv").write_bytes(tacit("simulate", "--rows", 10**day, "--seed", day).bytes)

    def records_after(*days):
        files = [tmp_path / f"{day}.tsv" for day in days]
        (tmp_path / "result").write_bytes(tacit("map", *files).bytes)
        sizes = {f"/lake/{file.name}": file.stat().st_size for file in files}
        recognition.learn_files(tmp_path / "result", {"db": tmp_path / "a.db"}, sizes)
        return sum(int(row["records"]) for row in tacit("lookup", "--db", tmp_path / "a.db").rows)

    assert [records_after(1), records_after(1), records_after(1, 2), records_after(1, 2)] == [
        10,
        10,
        110,
        110,
    ]
    assert "still counts" not in capfd.readouterr().err
    assert [records_after(3), records_after(2, 3)] == [1110, 2210]
    assert "still counts" in capfd.readouterr().err
