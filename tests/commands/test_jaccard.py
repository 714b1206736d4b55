"""The published method against its definition, written out plainly."""

import re
import subprocess
import sys
from collections import Counter, defaultdict

import pytest
from logs import TIMED_HEADER, busy_rows
from support import SHARED, imei, log_text, needs_shared, tacit


def by_definition(rows, stop_words, candidates):
    of_tac, of_keyword, together = Counter(), Counter(), defaultdict(Counter)
    for (tac, agent), count in Counter((identity[:8], agent) for identity, agent in rows).items():
        of_tac[tac] += count
        for word in set(re.split(r"[ /;(),\[\]]", agent.lower())) - stop_words:
            if not re.fullmatch(r"[0-9.]*|[0-9a-f]{14,}", word):
                of_keyword[word] += count
                together[tac][word] += count
    answers = {}
    for tac, counts in together.items():
        kept = sorted(counts, key=lambda word: (-counts[word], word.encode()))[:candidates]
        scores = {word: counts[word] / (of_tac[tac] + of_keyword[word] - counts[word]) for word in kept}
        best = max(kept, key=scores.get)
        answers[tac] = (best, f"{scores[best]:.8f}")
    return answers


def keywords(result):
    return {tac: (row["model"], row["jaccard"]) for tac, row in result.by_tac.items() if row["model"]}


@pytest.mark.parametrize("candidates", [1, 3, 8])
def test_it_follows_the_definition(candidates, tmp_path):
    rows = busy_rows(8000, seed=candidates)
    (tmp_path / "stop.txt").write_text("Mozilla\r\nandroid\r\n\r\nlinux u\r\n")
    flags = ["--method", "jaccard", "--candidates", candidates, "--stop-words", tmp_path / "stop.txt"]
    assert keywords(tacit("learn", "-", *flags, stdin=log_text(rows, TIMED_HEADER))) == by_definition(
        [row[1:] for row in rows], {"mozilla", "android", "linux", "u"}, candidates
    )


@needs_shared
def test_it_follows_the_definition_on_real_agents(tmp_path):
    subprocess.run(
        [
            sys.executable,
            SHARED / "traffic/make-traffic",
            tmp_path / "log",
            "--rows=40000",
            "--subscribers=4000",
        ],
        check=True,
    )
    stop_list = SHARED / "peers/stop-words.txt"
    rows = [line.split("\t")[2::4] for line in (tmp_path / "log.tsv").read_text().split("\n")[1:-1]]
    expected = by_definition(rows, set(stop_list.read_text().split()), 8)
    found = keywords(tacit("learn", tmp_path / "log.tsv", "--method", "jaccard", "--stop-words", stop_list))
    differing = [expected[tac][0] for tac in expected if found.get(tac) != expected[tac]]
    # Only a keyword with an id in it, in digits or in base64, may differ.
    assert len(expected) > 1000
    assert [word for word in differing if not re.search(r"\d{9}|[0-9a-f-]{14}|\*m[djtz]|@", word)] == []


def test_ties_go_to_the_first_keyword_and_a_keyword_counts_once():
    rows = [(imei("35000001", 1), "beta alpha beta"), (imei("35000002", 1), "1.2.3")]
    found = tacit("learn", "-", "--method", "jaccard", stdin=log_text(rows)).by_tac
    assert (found["35000001"]["model"], found["35000001"]["jaccard"]) == ("alpha", "1.00000000")
    assert (found["35000002"]["model"], found["35000002"]["status"]) == ("", "unknown")


@pytest.mark.parametrize(("share", "tacs"), [(0.5, "3"), (0.8, "13"), (0.81, "123"), (1, "1234")])
def test_coverage_keeps_the_busiest(share, tacs):
    counts = {1: 3, 2: 1, 3: 5, 4: 1}
    rows = [(imei(f"3500000{tac}", 1), f"App/1.0 m{tac}") for tac in counts for _ in range(counts[tac])]
    result = tacit("learn", "-", "--method", "jaccard", "--coverage", share, stdin=log_text(rows))
    assert "".join(tac[-1] for tac in result.by_tac) == tacs
