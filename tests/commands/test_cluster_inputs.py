"""Points and text as users write them."""

import gzip
import json
import random

import pytest
from clouds import EUCLIDEAN, centroids, cluster

SPELLINGS = {
    "csv": "1.5,2\n3.5,4\n",
    "header": "x\ty\r\n1.5\t2\r\n\r\n3.5\t4\r\n",
    "spaces": "1.500000000000000000e+00 2.0e+00\n3.5   4\n",
    "spaced commas": "x, y\n1.5, 2\n+3.5, 4\n",
    "decimal commas": "\ufeffMeasurements\nx;y\n1,5;2\n3,5;4\n",
    "quoted": '"x","y"\n"1.5","2"\n"3.5","4"\n',
    "bookkeeping": "id,time,x,y,name,label\n1,1700000000,1.5,2,a,7\n2,1700000001,3.5,4,b,9\n",
    "pandas": ",x,y\n0,1.5,2\n1,3.5,4\n",
    "pandas matrix": ",0,1\n0,1.5,2\n1,3.5,4\n",
    "objects": '{"x":1.5,"y":2,"note":"a"}\n{"y":4,"x":3.5}\n',
    "embeddings": '{"n":1,"vector":[1.5,2]}\n{"n":2,"vector":[3.5,4]}\n',
    "arrays": "[1.5, 2]\n[3.5,4]\n",
    "svmlight": "# made by a tool\n+1 qid:3 1:1.5 2:2 # first\n-1 2:4 1:3.5\n",
    "svmlight from zero": "0 0:1.5 1:2\n1 0:3.5 1:4\n",
    "returns": "x,y\r1.5,2\r3.5,4\r",
    "totals": "name,x,y\na,1.5,2\nb,3.5,4\nTotal,5,6\n",
    "gzip": gzip.compress(b"1.5,2\n3.5,4"),
    "utf-16": "x\ty\n1.5\t2\n3.5\t4\n".encode("utf-16"),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_same_points(tmp_path, name):
    stage = cluster(tmp_path, SPELLINGS[name], "-k", 1, *EUCLIDEAN).last
    assert (centroids(stage), stage["window"]) == ([[2.5, 3]], 2)


@pytest.mark.parametrize(
    ("columns", "expected"), [("c,A", [3, 1]), ("2-3", [2, 3]), ("b-c", [2, 3]), ("3-", [3, 4]), ("d-e", [4])]
)
def test_columns_are_chosen_by_name_number_or_range(tmp_path, columns, expected):
    result = cluster(tmp_path, "a,b,c,d-e\n1,2,3,4\n", "-k", 1, *EUCLIDEAN, "--columns", columns)
    assert centroids(result.last) == [expected]


@pytest.mark.parametrize(
    "row", ['"1,234",-0.5', "1.234;-0,5", "1 234,0;\u22120,5", "1\u00a0234\t-.5", "1'234.00|-5e-1"]
)
def test_thousands_and_signs(tmp_path, row):
    assert centroids(cluster(tmp_path, f"{row}\n" * 3, "-k", 1, *EUCLIDEAN).last) == [[1234, -0.5]]


def test_a_comma_that_could_be_either_is_pointed_out(tmp_path):
    result = cluster(tmp_path, "x;y\n1,234;5\n", "-k", 1, *EUCLIDEAN)
    assert "read as 1.234" in result.err and centroids(result.last) == [pytest.approx([1.234, 5])]


def test_the_summary_names_the_columns_left_out(tmp_path):
    assert (
        "left out column 1 (id), column 2 (time)" in cluster(tmp_path, SPELLINGS["bookkeeping"], "-k", 1).err
    )


@pytest.mark.parametrize(
    ("good", "bad", "reason"),
    [
        ("1,2", "NaN,1", "missing, NaN or infinite"),
        ("1,2", "1,-inf", "missing, NaN or infinite"),
        ("1,2", "1,", "missing, NaN or infinite"),
        ("1,2", "1,two", "not a number"),
        ("1,2", "1,1e30", "beyond 1e15"),
        ("1,2", "1,2,3", "too many columns"),
        ("1,2", "1", "too few columns"),
        ("1,2", "0,0", "no direction"),
        ("[1,2]", "[1,2,3]", "wrong number of coordinates"),
        ('{"x":1,"y":2}', '{"x":1}', "missing"),
        ("1:1 2:2", "2:1 1:1 2:3", "comes twice"),
        ("1:1 2:2", "1:1 junk", "INDEX:VALUE"),
        ("1:1 2:2", "99999999999:1", "which is the limit"),
    ],
)
def test_a_bad_row_is_counted_skipped_and_labelled(tmp_path, good, bad, reason):
    result = cluster(tmp_path, "\n".join([good, good, bad, good, good, good, bad]), "-k", 1)
    assert result.labels == [0, 0, -1, 0, 0, 0, -1] and result.last["skipped"] == 2
    assert "skipped 2 rows" in result.err and reason in result.err and "line 3" in result.err


def test_labels_line_up_across_blocks_threads_and_stages(tmp_path):
    draw = random.Random(1)
    rows = draw.choices(["1.000,0.25", "0.25,1.000", "nan,1", "", "1,2,3"], (20, 20, 1, 1, 1), k=120000)
    result = cluster(tmp_path, "x,y\n" + "\n".join(rows) + "\n", "-k", 2, "--window", 9000)
    pairs = set(zip(rows, result.labels, strict=True))
    assert sorted(label for _, label in pairs) == [-1, -1, -1, 0, 1]


def posts(count, seed=1):
    draw = random.Random(seed)
    subjects = [["flood", "river", "rain", "boats"], ["goal", "match", "league", "keeper"]]
    return [
        f"The {' and '.join(draw.sample(subjects[row % 2], 3))}, n{draw.random():.5f}"[:-7]
        for row in range(count)
    ]


TEXT_SPELLINGS = {
    "tsv": (lambda texts: "id\ttext\n" + "".join(f"1\t{text}\n" for text in texts), "text"),
    "csv": (lambda texts: "id,Text\n" + "".join(f'1,"{text}\n""again"""\n' for text in texts), "text"),
    "jsonl": (
        lambda texts: "".join(json.dumps({"post": {"body": text}}) + "\n" for text in texts),
        "post.body",
    ),
    "no header": (lambda texts: "".join(f"post\t{text}\n" for text in texts), "2"),
    "lines": (lambda texts: "\n".join(texts), "1"),
    "one column": (lambda texts: "text\n" + "\n".join(texts), "text"),
}


@pytest.mark.parametrize("name", TEXT_SPELLINGS)
def test_text_clusters_are_shown_by_their_terms(tmp_path, name):
    write, column = TEXT_SPELLINGS[name]
    result = cluster(tmp_path, write([*posts(40), "... the !"]), "-k", 2, "--text", column)
    first = result.labels[0]
    assert result.labels == [first, 1 - first] * 20 + [-1]
    assert set(result.last["clusters"][first]["terms"][:4]) == {"flood", "river", "rain", "boats"}
    assert "no terms" in result.err


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("ÉTÉ e\u0301te\u0301 Straße #Flood &amp; it's", {"été", "strasse", "flood"}),
        ("東京地震", {"東京", "京地", "地震"}),
        ("call @maria +44 7700 900123 m@example.org 356938035643809 https://example.org/a", {"call"}),
        ("https://example.org/news", {"https", "example", "org", "news"}),
    ],
)
def test_terms(tmp_path, text, terms):
    assert set(cluster(tmp_path, text, "-k", 1, "--text", 1).last["clusters"][0]["terms"]) == terms


def test_stop_words_can_be_replaced(tmp_path):
    (tmp_path / "stop").write_text("Der\nund\n")
    result = cluster(tmp_path, "der the und", "-k", 1, "--text", 1, "--stop-words", tmp_path / "stop")
    assert result.last["clusters"][0]["terms"] == ["the"]


def test_topics_make_binary_vectors(tmp_path):
    (tmp_path / "topics").write_text("\ufeffweather: Flood, high water\r\n\r\ngoal match\r\n#fire\r\n")
    text = "High water, a flood\nwater is high\nMatch on fire\ngoal\nflood\n"
    stage = cluster(tmp_path, text, "-k", 1, "--text", 1, "--topics", tmp_path / "topics", *EUCLIDEAN).last
    assert (centroids(stage), stage["skipped"]) == ([[0.5, 0.5, 0.25]], 1)
    assert stage["columns"] == stage["clusters"][0]["terms"] == ["weather", "goal", "#fire"]


@pytest.mark.parametrize("topics", [False, True])
def test_a_text_model_labels_new_text(tmp_path, topics):
    model, flags = tmp_path / "model", ["--topics", tmp_path / "topics"] * topics
    (tmp_path / "topics").write_text("flood river rain\ngoal match keeper\n")
    learned = cluster(tmp_path, "\n".join(posts(40)), "-k", 2, "--text", 1, "--save-model", model, *flags)
    again = cluster(tmp_path, "\n".join(posts(40)), "--text", 1, "--model", model)
    assert again.labels == learned.labels and again.last["cost"] == pytest.approx(
        learned.last["cost"], abs=1e-5
    )
    assigned = cluster(tmp_path, "a late GOAL\nunheard words\nriver news", "--text", 1, "--model", model)
    assert assigned.labels == [learned.labels[1], -1, learned.labels[0]]


def test_terms_that_left_the_window_are_forgotten(tmp_path):
    texts = [f"{text} only{row}" for row, text in enumerate(posts(9000))]
    result = cluster(
        tmp_path,
        "\n".join(texts),
        "-k",
        2,
        "--text",
        1,
        "--window",
        400,
        "--memory",
        "8M",
        "--save-model",
        tmp_path / "model",
    )
    assert result.labels == result.labels[:2] * 4500 and result.labels[0] != result.labels[1]
    assert len(json.loads((tmp_path / "model").read_text())["terms"]) < 2000


def test_format_lines_needs_no_column(tmp_path):
    result = cluster(tmp_path, "river, flood\nforest, fire\n" * 3, "-k", 2, "--format", "lines")
    assert sorted(each["terms"] for each in result.last["clusters"]) == [
        ["forest", "fire"],
        ["river", "flood"],
    ]
    result = cluster(tmp_path, "[1,2]\n[3,4]\n", "-k", 1, "--format", "lines", *EUCLIDEAN)
    assert centroids(result.last) == [[2, 3]]
