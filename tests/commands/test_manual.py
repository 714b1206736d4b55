"""The manual's `sh` blocks run as written, its links lead somewhere, and the README shows real output."""

import csv
import gzip
import os
import random
import re
import shutil
import subprocess

import packets
import pytest
from network import START, Network
from signalling import Radius
from support import BUILD, ROOT, dalvik, imei, log_text, needs_pcap, tacit

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def script_of(page):
    return "".join(re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL))


def write_logs(folder):
    days = [tacit("simulate", "--rows", 3000, "--seed", seed).bytes for seed in (1, 2, 3)]
    header, *rows = (line.split("\t") for line in days[0].decode().splitlines())
    for name in ("logs", "spool", "lake/day=2026-03-02"):
        (folder / name).mkdir(parents=True)
    for name, day in {
        "day.tsv": 0,
        "logs/1.tsv": 0,
        "logs/2.tsv": 1,
        "spool/1.tsv": 1,
        "lake/day=2026-03-02/1.tsv": 1,
        "first-piece.tsv": 0,
    }.items():
        (folder / name).write_bytes(days[day])
    for name, day in {"day.tsv.gz": 0, "monday.tsv.gz": 2, "tuesday.tsv.gz": 1}.items():
        (folder / name).write_bytes(gzip.compress(days[day]))
    (folder / "later-piece.tsv").write_bytes(days[1].split(b"\n", 1)[1])
    with open(folder / "day.csv", "w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    xdr = log_text([(0, row[0], row[1], row[2], row[5]) for row in rows], None, "|")
    (folder / "xdr.gz").write_bytes(gzip.compress(xdr.encode()))
    (folder / "imeis.txt").write_text("".join(row[1] + "\n" for row in rows[:9]))
    for name, log in {"north.db": "logs/1.tsv", "south.db": "logs/2.tsv", "devices.db": "day.tsv"}.items():
        tacit("learn", folder / log, "--db", folder / name)


def write_lists(folder):
    play = "Retail Branding,Marketing Name,Device,Model\nQorex,Otter One,otter,QX-200\n"
    (folder / "supported_devices.csv").write_text(play, encoding="utf-16")
    (folder / "capabilities.csv").write_text("model,wlan,bands\nQX-200,yes,B20\nBrivo-B310,no,B8\n")
    (folder / "review.csv").write_text("tac,model,type\n86001177,,router\n")
    (folder / "tacs.csv").write_text("tac,model\n35123401,QX-200\n35123402,Otter One\n")


def write_captures(folder):
    traffic = packets.pcap(Network(seed=1, concurrent=8).frames(40))
    (folder / "gn.pcap.gz").write_bytes(gzip.compress(traffic))
    (folder / "rotated").mkdir()
    (folder / "rotated/1.pcap").write_bytes(traffic)
    accounting = Radius(imei("35123401", 1), "10.45.0.7").create()
    (folder / "radius.pcap").write_bytes(packets.pcap((START, packets.ethernet(each)) for each in accounting))
    agent = dalvik("QX-200")
    (folder / "http.log").write_text(
        f"#separator \\x09\n#fields\tts\tid.orig_h\tuser_agent\n{START / 1e6 + 9}\t10.45.0.7\t{agent}\n"
    )
    (folder / "access.log").write_text(
        f'10.45.0.7 - - [01/Jan/2026:00:00:09 +0000] "GET / HTTP/1.1" 200 5 "-" "{agent}"\n'
    )


def write_points(folder):
    chance = random.Random(1)
    points = [
        (START // 10**6 + n, chance.gauss(n % 4 * 9, 1), chance.gauss(n % 2 * 9, 1)) for n in range(2000)
    ]
    (folder / "points.csv").write_text(log_text([point[1:] for point in points], ("x", "y"), ","))
    (folder / "recording.csv").write_text(log_text(points, ("time", "x", "y"), ","))
    subjects = [
        [f"{stem}{end}" for end in "abcdefg"] for stem in ("river", "storm", "vote", "goal", "fire", "rail")
    ]
    posts = [(START // 10**6 + n, " ".join(chance.sample(subjects[n % 6], 4))) for n in range(600)]
    for name in ("posts.tsv", "new.tsv"):
        (folder / name).write_text(log_text(posts, ("time", "text")))
    (folder / "topics.txt").write_text("".join(word + "\n" for words in subjects for word in words))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    for write in (write_logs, write_lists, write_captures, write_points):
        write(folder)
    return folder


@needs_pcap
@pytest.mark.parametrize("page", [page for page in PAGES if script_of(page)], ids=lambda page: page.name)
def test_commands_run(page, files, tmp_path):
    process = subprocess.run(
        ["bash", "-euxo", "pipefail", "-c", script_of(page)],
        cwd=shutil.copytree(files, tmp_path / "work"),
        env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert process.returncode == 0, process.stderr[-2000:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_exist(page):
    text = page.read_text()
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists()
        headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings
        ]
    paths = re.findall(r"`((?:src|bench|engines|examples|include|scripts|tests)/[a-z_/.-]*)`", text)
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_readme_shows_real_output():
    words, shown = re.search(
        r"\| tacit (learn .*?)\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL
    ).groups()
    printed = tacit(*words.split(), "--output", "table", stdin=tacit("simulate", "--encrypted").bytes).out
    assert len(shown.splitlines()) > 5
    assert set(shown.splitlines()) <= set(printed.splitlines())
