"""K-means through the command: results, members and models."""

import json
import math
import random

import pytest
from clouds import CORNERS, EUCLIDEAN, as_csv, centroids, cloud, cluster, finds, near, untimed
from pytest import approx
from support import tacit


def test_a_sparse_centroid_has_every_coordinate(tmp_path):
    assert centroids(cluster(tmp_path, "1:4 3:6\n2:2\n", "-k", 1, *EUCLIDEAN).last) == [[2, 1, 3]]


@pytest.mark.parametrize("window", ["auto", "paper", "all", "100"])
def test_a_short_batch_is_flushed(window):
    (stage,) = tacit("cluster", "-", "-k", 2, *EUCLIDEAN, "--window", window, stdin="0\n2\n10\n12").objects
    assert (centroids(stage), stage["cost"]) == ([[1], [11]], 4)


def test_an_empty_cluster_is_repaired(tmp_path):
    (tmp_path / "start").write_text("0\n100\n")
    result = cluster(tmp_path, "0\n1\n10\n11\n", "--init", tmp_path / "start", *EUCLIDEAN)
    assert [each["centroid"] for each in result.last["clusters"]] == [[0.5], [10.5]]
    assert (result.labels, result.last["cost"]) == ([0, 0, 1, 1], 1)


@pytest.mark.parametrize("text", ["3,0\n0,1\n", "1,0\n0,1\n", "1:300\n2:0.01\n"])
def test_cosine_ignores_lengths(tmp_path, text):
    stage = cluster(tmp_path, text, "-k", 1).last
    assert centroids(stage) == near([[0.70711, 0.70711]])
    assert stage["cost"] == approx(0.585786)


def test_labels_and_cost_belong_to_the_centroids_of_an_interrupted_stage(tmp_path):
    points = cloud(600, [(0, 0)])
    result = cluster(tmp_path, as_csv(points), "-k", 7, *EUCLIDEAN, "--window", "paper", "--passes", 1)
    centres = [each["centroid"] for each in result.last["clusters"]]
    assert not result.last["converged"]
    assert result.labels == [min(range(7), key=lambda k: math.dist(point, centres[k])) for point in points]
    cost = sum(math.dist(point, centres[k]) ** 2 for point, k in zip(points, result.labels, strict=True))
    assert result.last["cost"] == approx(cost)


def test_the_seed_decides_and_threads_do_not(tmp_path):
    text = as_csv(cloud(40000, [(0, 0, 0)]))

    def run(*flags):
        result = cluster(tmp_path, text, "-k", 6, "--window", "paper", *flags)
        return untimed(result.objects), result.labels

    assert run("--threads", 1) == run("--threads", 3) != run("--seed", 2)


def test_points_far_from_the_origin_keep_their_clusters(tmp_path):
    centres = [(5000, 5000), (5008, 5000), (-9000, 0)]
    assert finds(cluster(tmp_path, as_csv(cloud(900, centres)), "-k", 3, *EUCLIDEAN).last, centres)


def test_a_tiny_far_cluster_is_found_though_a_sample_misses_it(tmp_path):
    text = as_csv([*cloud(60000), (9000, 9000)])
    assert finds(
        cluster(tmp_path, text, "-k", 4, *EUCLIDEAN, "--memory", "24M").last, [*CORNERS, (9000, 9000)]
    )


def test_many_separate_clusters_are_all_found(tmp_path):
    centres = [(12 * across, 12 * down) for across in range(7) for down in range(7)]
    assert finds(cluster(tmp_path, as_csv(cloud(3000, centres)), "-k", 49, *EUCLIDEAN).last, centres)


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_binary_dense_and_sparse_points_give_one_result(tmp_path, metric):
    draw = random.Random(1)
    rows = [
        [int(draw.random() < (0.7 if n % 3 == row % 3 else 0.1)) for n in range(69)] + [1]
        for row in range(300)
    ]

    def centres(write, scale=1):
        (tmp_path / "start").write_text(write(rows[:3]))
        stage = cluster(tmp_path, write(rows), "--init", tmp_path / "start", "--metric", metric).last
        return [[value / scale for value in each["centroid"]] for each in stage["clusters"]]

    def sparse(some):
        return "".join(" ".join(f"{n + 1}:1" for n, bit in enumerate(row) if bit) + "\n" for row in some)

    def doubled(some):
        return as_csv([2 * bit for bit in row] for row in some)

    assert near(centres(as_csv)) == centres(sparse) == near(centres(doubled, 1 + (metric == "euclidean")))


def test_binary_rows_may_be_followed_by_others(tmp_path):
    result = cluster(tmp_path, "0,1\n1,0\n0,1\n50,60\n1,0\n", "-k", 2, *EUCLIDEAN)
    assert centroids(result.last) == [[0.5, 0.5], [50, 60]]


def test_a_model_assigns_by_column_name_and_does_not_change(tmp_path):
    model = tmp_path / "model.json"
    learned = cluster(tmp_path, as_csv(cloud(300), "xy"), "-k", 3, *EUCLIDEAN, "--save-model", model)
    saved = model.read_bytes()
    assigned = cluster(tmp_path, "name,Y,X\na,28,5\nb,,1\n", "--model", model)
    assert centroids(assigned.last) == centroids(learned.last) and model.read_bytes() == saved
    assert math.dist(learned.last["clusters"][assigned.labels[0]]["centroid"], (0, 30)) < 1
    assert assigned.labels[1:] == [-1]
    assert "no column 'y'" in cluster(tmp_path, "x,z\n1,2\n", "--model", model, status=1).err
    assert "have 3 coordinates" in cluster(tmp_path, "1,2,3\n", "--model", model, status=1).err
    moved = cluster(tmp_path, as_csv(cloud(300, [(3, 3), (33, 3), (3, 33)]), "xy"), "--init", model)
    assert finds(moved.last, [(3, 3), (33, 3), (3, 33)])


def test_a_sparse_model_meets_new_indices(tmp_path):
    model = tmp_path / "model.json"
    learned = cluster(tmp_path, "1:1\n2:1\n", "-k", 2, "--save-model", model)
    assert cluster(tmp_path, "2:5 90:1\n1:3\n", "--model", model).labels == learned.labels[::-1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "use a newer tacit"),
        ({"centroids": [[1, 2], [3]]}, "damaged"),
        ({"centroids": [[1, "x"]]}, "damaged"),
        ({"format": "other"}, "not a whole model"),
    ],
)
def test_a_bad_model_is_refused(tmp_path, change, message):
    model = tmp_path / "model.json"
    cluster(tmp_path, "1,2\n2,1\n", "-k", 2, "--save-model", model)
    model.write_text(json.dumps(json.loads(model.read_text()) | change))
    assert message in cluster(tmp_path, "1,2\n", "--model", model, status=1).err


@pytest.mark.parametrize(
    ("text", "flags", "status", "message"),
    [
        ("1,1\n1,1\n2,5\n", ["-k", 3, *EUCLIDEAN], 1, "only 2 distinct points, fewer than the 3 clusters"),
        ("1\n2\n3\n", ["-k", 2], 1, "use --metric euclidean"),
        ("", ["-k", 2], 1, "no points"),
        ("x,y\n", ["-k", 2], 1, "no points"),
        ("x,y\nnan,1\n", ["-k", 2], 1, "every row was skipped"),
        ("a,b\nsome,words\n", ["-k", 1], 1, "--text"),
        ("1,2\n3,x\n5,6\n", ["-k", 1, "--strict"], 1, "line 2"),
        ("16000000:1\n", ["-k", 100], 1, "don't fit in memory"),
        ("1,2\n", [], 2, "-k"),
        ("1,2\n", ["-k", 5, "--window", 3], 2, "too small"),
        ("1,2\n", ["-k", 1, "--window", "big"], 2, "auto, paper, all"),
        ("x,y\n1,2\n", ["-k", 1, "--columns", "z"], 2, "no such column"),
        ("x,y\n1,2\n", ["-k", 1, "--replay", 2], 1, "--time"),
        ("1,2\n", ["-k", 1, "--save-model", "/absent/model"], 1, "cannot write"),
    ],
)
def test_a_job_that_cannot_run_says_why(tmp_path, text, flags, status, message):
    result = cluster(tmp_path, text, *flags, status=status)
    assert message in result.err and not result.out


def test_no_output_overwrites_the_input_and_a_failure_keeps_old_labels(tmp_path):
    source, labels = tmp_path / "points", tmp_path / "labels"
    source.write_text("1,2\n")
    labels.write_text("7\n")
    for flag in ("--labels", "--save-model"):
        assert "overwrite" in tacit("cluster", source, "-k", 1, flag, source, status=2).err
    tacit("cluster", source, "-k", 2, "--labels", labels, status=1)
    assert (source.read_text(), labels.read_text()) == ("1,2\n", "7\n")
