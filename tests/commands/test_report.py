"""What a report says, read without a browser. tests/browser has what it does."""

import html
import json
import os
import pty
import re
import sqlite3
import stat
import subprocess
import threading
import time

import pytest
from reports import MARKUP, drifting_points, learn, phones, report, two_days, with_markup
from support import TACIT, dalvik, imei, log_text, tacit


def markup_of(page, section):
    return re.search(f"<section id='{section}'.*?</section>", page.read_text(), re.DOTALL)[0]


def words(page, section):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup_of(page, section))).split())


def data(page, name):
    return json.loads(re.search(f"id='{name}-data'>(.*?)</script>", page.read_text(), re.DOTALL)[1])


def line(page, section):
    points = re.search("class='line0'>.*?<polyline points='([^']*)", markup_of(page, section))[1]
    return [tuple(map(int, point.split(","))) for point in points.split()]


@pytest.fixture
def db(tmp_path):
    return two_days(tmp_path)


def test_the_figures_are_those_of_the_logs(db):
    page = report(db)
    assert words(page, "headlines") == (
        "70.0% of records recognised 140 of 200 90.0% of handsets recognised 45 of 50 "
        "80.0% of TACs recognised 4 of 5"
    )
    assert re.search(r"3 models .* QX-200 30 60.0% LM2304A 10 20.0% QX-2000 5 10.0%$", words(page, "models"))
    assert re.search("Recognised 4 TACs 45 90.0% .* Unknown 1 TAC 5 10.0%", words(page, "statuses"))
    assert "Of 5 TACs, the busiest 2 account for half of the records, and 4 for 90%" in words(
        page, "coverage"
    )
    assert [1000 - y for _, y in line(page, "coverage")] == [400, 400, 550, 650, 700]
    assert re.search("1 TAC, with 30.0% of the records.* 35000003 Unknown 60$", words(page, "unknown"))
    assert re.search("1 TAC first appeared .* 35000005 QX-2000 10$", words(page, "new"))
    assert re.search("1 TAC got another .* 35000004 Unknown → LM2304A 30$", words(page, "changed"))


def test_changes_span_the_updates_asked_for(db):
    tacit("set", "--db", db, "35000003", "Router 9", "--brand", "Brivo")
    assert "1 TAC first appeared" in words(report(db), "new")
    assert "No TAC first appeared" in words(report(db, "--updates", 1), "new")
    assert "Brivo 5 10.0%" in words(report(db), "brands")
    assert "None is left to name" in words(report(db), "unknown")
    assert "2 TACs got another answer in the last 2 updates" in words(report(db, "--updates", 2), "changed")
    assert "every TAC is new" in words(report(db, "--updates", 3), "new")


def test_changes_since_a_date_include_removed_tacs(db):
    tacit("set", "--db", db, "35000007", "Gone 1")
    with sqlite3.connect(db) as connection:
        connection.execute("UPDATE updates SET time = (1767225600 + 86400 * id) * 1000000")
    tacit("set", "--db", db, "35000007", "--remove")
    assert "since 2 Jan 2026, 00:00 UTC. TAC Answer Records 35000005" in words(
        report(db, "--since", "2026-01-03"), "new"
    )
    assert "35000007 Gone 1 Set by hand → removed" in words(report(db, "--since", "2026-01-05"), "removed")
    assert list(tacit("changes", "--db", db, "--since", "2026-01-04").by_tac) == ["35000007"]


def test_every_brand_has_a_share_and_one_name_under_two_stays_two(db):
    lines = [f"3510{number:04},X{number % 12},Maker{number},One" for number in range(14)]
    learn(db, [row for line in lines for row in phones(line[:8], "curl", 5)])
    tacit("set", "--db", db, "--from", "-", stdin="\n".join(["tac,model,brand,name", *lines]))
    assert all(f"Maker{number} 5 4.2%" in words(report(db), "brands") for number in range(14))
    assert "One Maker0 5 4.2% One Maker1 5 4.2%" in words(report(db), "models")


def test_the_table_agrees_with_lookup_and_holds_no_imei(tmp_path):
    db = tmp_path / "d.db"
    log = tacit("simulate", "--tacs", 300).out
    log += f"1767225600\t{imei('35123401', 5)}\t1\th\t1\tApp imei={imei('35123401', 5)}\n"
    answers = tacit("learn", "-", "--db", db, stdin=log).by_tac
    page = report(db)
    table = data(page, "table")
    rows = [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]]
    assert len(rows) == len(answers) > 250
    for row in rows:
        for column in ("model", "brand", "family", "status", "handsets", "records"):
            assert str(row[column]) == answers[row["key"]][column]
    assert not re.search(r"\d{14}|https?://|\bsrc=|url\(", page.read_text())


def test_evidence_shows_what_names_the_model_and_one_version_of_each_app(tmp_path):
    db = tmp_path / "d.db"
    rows = phones("35000001", dalvik("QX-200"), 6) + phones("35000001", "Long " + "é" * 900, 7)
    for version in range(5):
        rows += phones("35000001", f"chat/{version}", 10 + version)
    learn(db, rows + phones("35000001", "mail", 2) + phones("35000001", "maps", 3))
    evidence = data(report(db), "evidence")
    naming, *samples = evidence["rows"][0]
    shown = [(evidence["agents"][agent], handsets) for agent, handsets, _ in samples]
    assert naming == 6 and "QX-200 Build" in shown[0][0]
    assert shown[1:] == [("chat/4", 14), ("Long " + "é" * 197 + "…", 7), ("maps", 3)]


def test_routers_are_not_among_those_to_be_named_and_show_their_guests(tmp_path):
    db = tmp_path / "d.db"
    tacit("learn", "-", "--db", db, stdin=tacit("simulate").bytes)
    page = report(db)
    assert "35987677 Family only" in words(page, "unknown") and "86001177" not in words(page, "unknown")
    evidence = data(page, "evidence")
    naming, *samples = evidence["rows"][[row[0] for row in data(page, "table")["rows"]].index("86001177")]
    assert (
        naming == 0
        and ["(" in evidence["agents"][agent] for agent, _, _ in samples] == [True] * 3 + [False] * 3
    )


def test_markup_stays_text(tmp_path):
    page = report(with_markup(tmp_path), "--updates", 4)
    assert page.read_text().count("<script") == 3 and not re.search("<img|<!--|<svg onload", page.read_text())
    assert [row[1:4] for row in data(page, "table")["rows"]] == [[text] * 3 for text in MARKUP]
    assert all(text in words(page, "models") and text in words(page, "changed") for text in MARKUP)


def test_logs_without_serials_are_ranked_by_records(tmp_path):
    db = tmp_path / "d.db"
    tacit(
        "learn", "-", "--db", db, stdin=log_text([("35000001", dalvik("QX-200"))] * 9, ("tac", "user_agent"))
    )
    assert "No count of handsets" in words(report(db), "headlines")
    assert "ranked by records" in words(report(db), "models")


def test_other_keys_and_the_published_method_are_described_as_such(tmp_path):
    db = tmp_path / "d.db"
    log = log_text([("kiosk", dalvik("QX-200"))] * 9, ("kind", "user_agent"))
    tacit("learn", "-", "--db", db, "--key", "kind", "--method", "jaccard", stdin=log)
    assert "100% of keys recognised" in words(report(db), "headlines")
    assert "gives no confidence" in words(report(db), "confidence")


def test_an_empty_repository_says_so(db):
    with sqlite3.connect(db) as connection:
        connection.execute("DELETE FROM devices")
    assert "No traffic has been loaded yet" in report(db).read_text()


def test_a_report_never_replaces_the_repository(db, tmp_path):
    (tmp_path / "link.html").symlink_to(db)
    before = db.read_bytes()
    for name in (db, tmp_path / "link.html", f"./{db.name}"):
        assert "would overwrite" in tacit("report", "--db", db, "-o", name, status=2, cwd=tmp_path).err
    assert db.read_bytes() == before


def test_bad_places_are_named_and_the_old_page_stays(db, tmp_path):
    page = report(db)
    before = page.read_bytes()
    assert "no such repository" in tacit("report", "--db", tmp_path / "none.db", "-o", page, status=1).err
    assert "No such file" in tacit("report", "--db", db, "-o", tmp_path / "none/r.html", status=1).err
    assert "a file's name" in tacit("report", "--db", db, "-o", tmp_path, status=2).err
    assert page.read_bytes() == before


def test_a_private_page_stays_private(db):
    report(db).chmod(0o600)
    assert stat.S_IMODE(report(db).stat().st_mode) == 0o600


def test_pipes_and_links_are_written_through(db, tmp_path):
    assert tacit("report", "--db", db).out.endswith("</html>\n")
    (tmp_path / "link.html").symlink_to(tmp_path / "real.html")
    (tmp_path / "real.html").write_text("old")
    tacit("report", "--db", db, "-o", tmp_path / "link.html")
    assert (tmp_path / "real.html").read_text().endswith("</html>\n")
    os.mkfifo(pipe := tmp_path / "pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append(pipe.read_text()), daemon=True)
    reader.start()
    tacit("report", "--db", db, "-o", pipe)
    reader.join()
    assert received[0].endswith("</html>\n") and stat.S_ISFIFO(pipe.stat().st_mode)


def test_a_terminal_is_not_flooded(db):
    ours, theirs = pty.openpty()
    done = subprocess.run([TACIT, "report", "--db", db], stdout=theirs, stderr=subprocess.PIPE, timeout=60)
    os.close(ours)
    os.close(theirs)
    assert done.returncode == 2 and b"-o report.html" in done.stderr


POINTS = ("-k", 3, "--metric", "euclidean", "--columns", "x,y")


def test_a_stream_page_agrees_with_the_stages(tmp_path):
    (source := tmp_path / "points.csv").write_text(drifting_points(30000))
    page = tmp_path / "run.html"
    stages = tacit("cluster", source, *POINTS, "--batch", 1000, "--report", page).objects
    drifts = [stage["stage"] for stage in stages if stage["drift"]]
    headlines = words(page, "headlines")
    assert (
        f"30,000 rows taken in in {len(stages)} stages {stages[-1]['window']:,} rows in the window"
        in headlines
    )
    assert drifts and f"the last at stage {drifts[-1]}" in headlines
    assert markup_of(page, "window").count("<path class='mark'") == len(drifts)
    assert len(line(page, "seconds")) == len(stages)
    for cluster in stages[-1]["clusters"]:
        x = f"{cluster['centroid'][0]:.5g}"
        assert re.search(
            rf"Cluster {cluster['id']} {cluster['size']:,} \S+ Centre: x = {x}, y", words(page, "clusters")
        )
    assert [1000 - y for _, y in line(page, "renewal")] == pytest.approx(
        [1000 * each["renewal"] for each in stages], abs=1
    )
    assert "Finished" in page.read_text() and "'refresh'" not in page.read_text()


def test_a_long_replay_has_a_rate_and_a_page_of_bounded_size(tmp_path):
    (source := tmp_path / "points.csv").write_text(drifting_points(30000))
    page = tmp_path / "run.html"
    clock = (
        "--replay",
        1,
        "--clock",
        "virtual",
        "--pass-overhead",
        "1ms",
        "--point-cost",
        0,
        "--latency",
        "0.1s",
    )
    stages = tacit("cluster", source, *POINTS, *clock, "--window", 500, "--report", page).objects
    assert len(stages) > 1000 and 120 <= len(line(page, "rate")) <= 240
    assert "Time since the start" in words(page, "rate") and "the band is their range" in page.read_text()


def wait_for(page, text):
    deadline = time.monotonic() + 60
    while not page.exists() or text not in (seen := page.read_text()):
        assert not page.exists() or page.read_text().endswith("</html>\n")
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return seen


def test_the_page_catches_up_while_the_stream_is_silent(tmp_path):
    page = tmp_path / "run.html"
    command = [TACIT, "cluster", "-", *map(str, POINTS), "--latency", "100ms", "--report", page]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as job:
        wait_for(page, "Waiting for the first rows")
        job.stdin.write(drifting_points(600))
        job.stdin.flush()
        seen = wait_for(page, "<b>600</b> <span>rows taken in")
        assert "Still running" in seen and "http-equiv='refresh'" in seen
        job.terminate()
        assert job.wait(60) == 0
    assert "Finished" in page.read_text() and os.listdir(tmp_path) == ["run.html"]


def test_a_failed_run_says_so_unless_it_never_started(tmp_path):
    (page := tmp_path / "run.html").write_text("yesterday")
    source = tmp_path / "points.csv"
    tacit("cluster", source, *POINTS, "--report", page, status=1)
    assert page.read_text() == "yesterday"
    source.write_text(drifting_points(100000) + "1,bad,row\n")
    assert "would overwrite" in tacit("cluster", source, *POINTS, "--report", source, status=2).err
    tacit("cluster", source, *POINTS, "--batch", 5000, "--strict", "--report", page, status=1)
    assert "Stopped by an error" in page.read_text()


def test_watch_lists_its_latest_new_and_disagreeing_tacs(tmp_path):
    page, db, source = tmp_path / "run.html", tmp_path / "d.db", tmp_path / "day.tsv"
    learn(db, phones("35000001", dalvik("QX-200"), 200))
    rows = [(imei("35000001", 5000 + serial), dalvik("LM2304A")) for serial in range(60)] * 3
    for number in range(12):
        rows += phones(f"351000{number:02}", dalvik(f"ZN-{number}00"), 6)
    source.write_text(log_text(rows))
    assert "would overwrite" in tacit("watch", source, "--db", db, "--report", db, status=2).err
    stages = tacit("watch", source, "--db", db, "--report", page).objects
    new = [each["tac"] for stage in stages for each in stage["new"]]
    assert re.search("^252 rows taken in .* 13 TACs 12 new in this run$", words(page, "headlines"))
    assert re.findall(r"\d{8}", words(page, "new")) == new[::-1][:10]
    assert "35000001 QX-200 → LM2304A 100%" in words(page, "disagreeing")


def test_a_page_that_cannot_be_saved_does_not_stop_the_job(tmp_path):
    (folder := tmp_path / "pages").mkdir()
    command = [TACIT, "cluster", "-", *map(str, POINTS), "--report", folder / "run.html"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as job:
        wait_for(folder / "run.html", "Waiting")
        folder.rename(tmp_path / "gone")
        assert "the job goes on" in job.stderr.readline()
        out, err = job.communicate(drifting_points(600), 60)
    assert json.loads(out.splitlines()[-1])["points"] == 600
    assert job.returncode == 1 and "cannot write the report" in err
