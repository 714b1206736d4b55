"""Choosing K, lasting ids, what becomes of clusters, and examples."""

import gzip
import json
import random
from collections import Counter

import pytest
from clouds import CORNERS, ELSEWHERE, EUCLIDEAN, as_csv, cloud, cluster, finds, untimed
from support import ROOT, SHARED, needs_shared, tacit

AUTO = ("-k", "auto", *EUCLIDEAN)
TEXT = ("--format", "lines")


def ids(stage):
    return [each["id"] for each in stage["clusters"]]


def id_at(stage, place):
    (found,) = (each["id"] for each in stage["clusters"] if finds({"clusters": [each]}, [place]))
    return found


def changes(stages):
    """After the first stage. Births and deaths must account for every id, and no id may come back."""
    alive, ever = set(), []
    for stage in stages:
        alive = alive - set(stage["died"]) | set(stage["born"])
        ever += stage["born"]
        assert alive == set(ids(stage)) and len(ever) == len(set(ever))
    kinds = ("born", "died", "split", "merged")
    return [(kind, stage[kind]) for stage in stages[1:] for kind in kinds if stage[kind]]


def posts(count, topics, seed=1):
    draw = random.Random(seed)
    return [
        " ".join(
            f"t{topic}w{int(40 ** draw.random())}"
            if draw.random() < 0.5
            else f"any{int(900 ** draw.random())}"
            for _ in range(10)
        )
        + "\n"
        for topic in draw.choices(topics, k=count)
    ]


@pytest.mark.parametrize("dimensions", [2, 30])
@pytest.mark.parametrize("count", [1, 2, 3, 11, 50])
def test_auto_finds_the_number_of_separate_blobs(tmp_path, count, dimensions):
    centres = [(9 * (n % 8), 9 * (n // 8), *[0] * (dimensions - 2)) for n in range(count)]
    result = cluster(tmp_path, as_csv(cloud(80 * count, centres)), *AUTO)
    assert ids(result.last) == sorted(set(result.labels)) == list(range(count))


@pytest.mark.parametrize(
    ("rows", "count"),
    [
        ([[round(2 * value) for value in row] for row in cloud(900)], 3),
        ([[10 * x, y] for x, y in cloud(900, [(0, 0)])], 1),
        ([*cloud(3000), [500, 500], [-300, 40]], 3),
        (cloud(5000, [(0, 0)]) + cloud(30, [(12, 0)]), 2),
        ([[1, 1], [5, 9]] * 20, 2),
        ([[7, 7]], 1),
    ],
    ids=["whole numbers", "a long cloud", "strays", "uneven", "copies", "one point"],
)
def test_auto_is_not_misled(tmp_path, rows, count):
    assert len(ids(cluster(tmp_path, as_csv(rows), *AUTO).last)) == count


@pytest.mark.parametrize("count", [1, 4, 20])
def test_auto_finds_the_topics_of_texts(tmp_path, count):
    result = cluster(tmp_path, "".join(posts(200 * count, range(count))), "-k", "auto", *TEXT)
    assert len(ids(result.last)) == count


@needs_shared
def test_auto_finds_the_events_of_real_tweets(tmp_path):
    lines = gzip.decompress((SHARED / "real/crisis-tweets.tsv.gz").read_bytes()).decode().split("\n")
    rows = [line.split("\t") for line in lines if "\ton-topic\t" in line][::6]
    result = cluster(tmp_path, "".join(row[3] + "\n" for row in rows), "-k", "auto", *TEXT)
    pairs = Counter(zip(result.labels, (row[1] for row in rows), strict=True))
    assert len(ids(result.last)) == 6 and sum(n for _, n in pairs.most_common(6)) > 0.9 * len(rows)


def test_a_cluster_is_born_and_another_dies(tmp_path):
    new = (40, 40)
    rows = cloud(2000) + cloud(2000, [*CORNERS, new]) + cloud(3000, [*CORNERS[1:], new])
    result = cluster(tmp_path, as_csv(rows), *AUTO, "--window", 1500, "--batch", 500)
    first, last = result.objects[0], result.last
    assert changes(result.objects) == [("born", [3]), ("died", [id_at(first, CORNERS[0])])]
    assert [id_at(last, place) for place in [*CORNERS[1:], new]] == [
        *(id_at(first, place) for place in CORNERS[1:]),
        3,
    ]
    assert {label for label, (x, y) in zip(result.labels, rows, strict=True) if min(x, y) > 35} == {3}


def test_a_cluster_splits_and_merges_again(tmp_path):
    gaps = [0, 0, 1, 2, 3, 4, 5, 5, 4, 3, 2, 1, 0, 0, 0]
    rows = [row for n, gap in enumerate(gaps) for row in cloud(600, [(-gap, 0), (gap, 0), (0, 30)], seed=n)]
    stages = cluster(tmp_path, as_csv(rows), *AUTO, "--window", 600, "--batch", 600).objects
    found, parent = dict(changes(stages)), id_at(stages[0], (0, 0))
    ((split,), (merged,)) = found["split"], found["merged"]
    assert split["from"] == parent and sorted(split["into"]) == sorted(merged["from"]) == [parent, 2]
    assert merged["into"] == id_at(stages[-1], (0, 0)) and len(changes(stages)) == 4


def test_a_new_topic_gets_a_cluster_and_the_old_ones_keep_theirs(tmp_path):
    text = "".join(posts(1500, [0, 1, 2]) + posts(1500, [0, 1, 2, 3], seed=2))
    stages = cluster(tmp_path, text, "-k", "auto", *TEXT, "--window", 1500, "--batch", 300).objects
    assert changes(stages) == [("born", [3])] and len(ids(stages[4])) == 3 and len(ids(stages[6])) == 4


def test_with_a_fixed_k_a_moving_cluster_keeps_its_id_and_a_leap_does_not(tmp_path):
    rows = [row for step in range(8) for row in cloud(500, [(x + step, y) for x, y in CORNERS], seed=step)]
    flags = ("-k", 3, *EUCLIDEAN, "--window", 500, "--batch", 500)
    result = cluster(tmp_path, as_csv(rows + cloud(500, ELSEWHERE)), *flags)
    assert changes(result.objects) == [("born", [3, 4, 5]), ("died", [0, 1, 2])]
    assert set(result.labels) == {0, 1, 2}


@pytest.mark.parametrize("text", [False, True])
def test_ids_and_examples_outlast_a_restart(tmp_path, text):
    rows = (
        posts(1500, [0, 1]) + posts(1500, [1, 2]) + posts(1500, [2, 3])
        if text
        else as_csv(cloud(1500) + cloud(1500, ELSEWHERE) + cloud(1500)).splitlines(keepends=True)
    )
    flags = [*(["-k", "auto", *TEXT, "--examples", 2] if text else AUTO), "--window", 700, "--batch", 500]
    unbroken = cluster(tmp_path, "".join(rows), *flags)
    flags += ["--checkpoint", tmp_path / "job"]
    cluster(tmp_path, "".join(rows[:2500]), *flags)
    resumed = cluster(tmp_path, "".join(rows), *flags)
    assert resumed.labels == unbroken.labels and untimed(resumed.objects) == untimed(unbroken.objects[5:])
    assert "saved with -k auto" in cluster(tmp_path, "".join(rows), *flags, "-k", 4, status=2).err


def test_a_model_keeps_the_ids(tmp_path):
    model, flags = tmp_path / "model", ("--window", 500, "--batch", 500)
    learned = cluster(
        tmp_path, as_csv(cloud(500) + cloud(500, ELSEWHERE)), *AUTO, *flags, "--save-model", model
    )
    wanted = [id_at(learned.last, place) for place in ELSEWHERE]
    assigned = cluster(tmp_path, as_csv(ELSEWHERE), "--model", model)
    assert assigned.labels == wanted and sorted(wanted) == [3, 4, 5] and not assigned.last["born"]
    grown = cluster(tmp_path, as_csv(cloud(800, [*ELSEWHERE, (0, 0)])), "-k", "auto", "--init", model).last
    assert [id_at(grown, place) for place in [*ELSEWHERE, (0, 0)]] == [*wanted, 6]


def test_a_model_and_a_checkpoint_of_version_1_open(tmp_path):
    old = {"format": "tacit-kmeans", "version": 1, "metric": "euclidean", "input": "columns", "dimensions": 2}
    (tmp_path / "model").write_text(json.dumps(old | {"centroids": [[30, 0], [0, 0]]}))
    result = cluster(tmp_path, "1,1\n29,1\n", "--model", tmp_path / "model")
    assert (result.labels, ids(result.last)) == ([1, 0], [0, 1])
    job = tmp_path / "job"
    job.write_bytes(gzip.decompress((ROOT / "tests/fixtures/cluster-checkpoint-v1.gz").read_bytes()))
    (stage,) = tacit("cluster", "-", "-k", 2, *EUCLIDEAN, "--checkpoint", job, stdin="x,y\n2,0\n").objects
    assert [(each["id"], each["size"], each["centroid"]) for each in stage["clusters"]] == [
        (0, 2, [30.5, 0]),
        (1, 3, [1, 0]),
    ]


def test_examples_are_central_distinct_and_masked(tmp_path):
    rivers = ["river flood 351234011234564 ann@example.org"] * 3 + ["river flood bank", "river boat trip fun"]
    fires = ["forest fire\x1b[2J \u202e", "forest fire smoke", "fire sale today only"]
    stage = cluster(tmp_path, "\n".join(rivers + fires), "-k", 2, *TEXT, "--examples", 2).last
    fire, river = sorted(each["examples"] for each in stage["clusters"])
    assert river == ["river flood ... ...", "river flood bank"]
    assert sorted(fire) == ["forest fire [2J", "forest fire smoke"]
    assert "examples" not in cluster(tmp_path, "\n".join(fires), "-k", 1, *TEXT).last["clusters"][0]
    assert "--text" in cluster(tmp_path, "1,2\n", "-k", 1, "--examples", 1, status=2).err


def test_examples_come_from_the_window(tmp_path):
    flags = ("-k", 1, *TEXT, "--examples", 9, "--window", 2, "--batch", 2)
    stages = cluster(tmp_path, "one cat\n\nthe\ntwo cats\nred dog\nold dog\n", *flags).objects
    assert [sorted(stage["clusters"][0]["examples"]) for stage in stages] == [
        ["one cat", "two cats"],
        ["old dog", "red dog"],
    ]


def test_emoji_are_terms(tmp_path):
    family, flag = "👨\u200d👩\u200d👧", "🇧🇷"
    text = f"🔥🔥fire\n👍🏽 👍\n❤\ufe0f❤\n{family}\n{flag}🇯🇵\n"
    stage = cluster(tmp_path, text, "-k", 1, "--format", "lines", "--text", "text").last
    assert set(stage["clusters"][0]["terms"]) == {"🔥", "fire", "👍", "❤", family, flag, "🇯🇵"}


def test_k_is_a_number_or_auto():
    assert "or auto" in tacit("cluster", "-", "-k", "many", status=2).err
