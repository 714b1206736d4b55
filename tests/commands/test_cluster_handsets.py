"""tacit cluster --hosts: handsets by the hosts that they visit, with each cluster's models."""

import random
import re

import pytest
from support import dalvik, imei, log_text, tacit

HABITS = {"video": ("35100001", "QX-200"), "games": ("35100002", "Zeta 9"), "meter": ("35100003", "Modem 4")}
SPELLINGS = ["{}", "{}:443", "{}.", "https://user@{}/path?imei=351000010000019"]


def rows():
    """60 handsets for each habit, 6 of them of another model; all use one search site."""
    chance = random.Random(1)
    for number, habit in enumerate(HABITS):
        for serial in range(60):
            tac, model = HABITS[habit] if serial >= 6 else ("35100009", "Other 1")
            handset = imei(tac, 1000 * number + serial)
            hosts = [f"{habit}{chance.randrange(4)}.example.net" for _ in range(8)]
            for host in [
                *hosts,
                "search.example.org",
                f"{handset}.tracker.example",
                f"home-{number}x{serial}.example",
            ]:
                yield (
                    handset,
                    chance.choice(SPELLINGS).format(chance.choice([host, host.upper()])),
                    dalvik(model),
                )


@pytest.fixture
def log(tmp_path):
    (tmp_path / "log.tsv").write_text(log_text(rows(), ("imei", "host", "user_agent")))
    tacit("learn", tmp_path / "log.tsv", "--db", tmp_path / "models.db")
    return tmp_path / "log.tsv"


def cluster(log, *arguments, status=0):
    return tacit("cluster", log, "--hosts", "host", *arguments, status=status)


def test_clusters_are_the_habits_with_their_models(log):
    result = cluster(log, "-k", 3, "--db", log.with_name("models.db"))
    (stage,) = result.objects
    assert stage["window"] == 180 and stage["converged"]
    found = {each["terms"][0][:5]: each for each in stage["clusters"]}
    for habit, (_, model) in HABITS.items():
        assert sorted(found[habit]["terms"][:4]) == [f"{habit}{number}.example.net" for number in range(4)]
        mix = [
            (each["model"], each["handsets"], each["share"], each["lift"]) for each in found[habit]["models"]
        ]
        assert mix == [(model, 54, 0.9, 3), ("Other 1", 6, 0.1, 1)]
    assert not re.search(r"\d{12}|home-", re.sub(r"\d\.\d+", "", result.out + result.err))


def test_threads_and_row_order_change_nothing(log):
    first = cluster(log, "-k", 5, "--threads", 1).objects[0]["clusters"]
    header, *lines = log.read_text().splitlines(keepends=True)
    log.write_text(header + "".join(reversed(lines)))
    assert cluster(log, "-k", 5, "--threads", 3).objects[0]["clusters"] == first
    assert "models" not in first[0]


def test_a_saved_model_sorts_another_days_handsets(log, tmp_path):
    first = cluster(log, "-k", 3, "--save-model", tmp_path / "habits.json").objects[0]["clusters"]
    assert not re.search(r"[^.\d]\d{12}|home-", (tmp_path / "habits.json").read_text())
    log.write_text(
        log_text([(imei("86100000", n), "games1.example.net") for n in range(2)], ("imei", "host"))
    )
    later = cluster(log, "--model", tmp_path / "habits.json", "--db", tmp_path / "models.db").objects[0][
        "clusters"
    ]
    assert [each["size"] for each in later] == [2 * each["terms"][0].startswith("games") for each in first]
    assert [mix["model"] for each in later for mix in each["models"]] == [None]


def test_rows_without_a_handset_or_a_host_are_counted(log):
    extra = [
        ("35100001XXXXXXX", "a.example"),
        *((imei("35100001", 7), host) for host in ("", "-", "10.1.2.3", "[2001:db8::1]:80", "fe80::1")),
    ]
    log.write_text(
        log.read_text()
        + log_text([(*row, "A/1") for row in [*extra, (imei("35100001", 999), "alone.example")]], None)
    )
    error = cluster(log, "-k", 3).err
    assert "1 row: the serial" in error and "5 rows: the host" in error and "1 handset: no host" in error


def test_wrong_calls(log):
    assert "--labels" in cluster(log, "-k", 3, "--labels", log.with_name("labels"), status=2).err
    assert "fewer than the 500 clusters" in cluster(log, "-k", 500, status=1).err
    assert "--hosts" in tacit("cluster", log, "-k", 3, "--db", log.with_name("models.db"), status=2).err
    result = tacit("cluster", log, "--hosts", "imei", "-k", 3, status=1)
    assert "no points" in result.err
