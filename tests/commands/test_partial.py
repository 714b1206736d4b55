"""tacit map, tacit reduce and learn --format partial."""

import gzip
import random
import zlib

import pytest
from support import dalvik, imei, log_text, tacit

METHODS = ["learned", "jaccard"]


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    path = tmp_path_factory.mktemp("partial") / "day.tsv"
    path.write_bytes(tacit("simulate", "--rows", 20000).bytes)
    return path


def in_order(*parts):
    return b"".join(sorted(b"".join(parts).splitlines(keepends=True)))


def pieces(data, count):
    lines = data.splitlines(keepends=True)
    size = len(lines) // count + 1
    return [b"".join(lines[start : start + size]) for start in range(0, len(lines), size)]


def map_pieces(log, *options):
    first, *later = pieces(log.read_bytes(), 3)
    return [tacit("map", *options, stdin=first).bytes] + [
        tacit("map", "--head", log, *options, stdin=piece).bytes for piece in later
    ]


def shuffle(parts, *options, field=None):
    """Two reducers, each with its share of the keys or of one of their fields."""
    shares = [[], []]
    for line in b"".join(parts).splitlines(keepends=True):
        key = line.split(b"\t")[0]
        shares[zlib.crc32(key if field is None else key.split(b"|")[field]) % 2].append(line)
    return [tacit("reduce", *options, stdin=in_order(*share)).bytes for share in shares]


def learn(parts, *options, **settings):
    return tacit("learn", "-", "--format", "partial", *options, stdin=b"".join(parts), **settings)


def chain(log, *options):
    words = shuffle(map_pieces(log, "--step", "extract"))
    tacs = shuffle(map_pieces(log, "--step", "count-tacs"))
    pairs = shuffle(words + tacs, "--step", "filter", *options, field=1)
    counts = shuffle([tacit("map", "--step", "count-keywords", stdin=part).bytes for part in words])
    return tacs + shuffle(pairs + counts, "--step", "coefficient", field=1)


@pytest.mark.parametrize("method", METHODS)
def test_pieces_give_the_answers_of_the_whole(log, method):
    expected = tacit("learn", log, "--method", method).bytes
    mapped = map_pieces(log)
    assert learn(shuffle(mapped), "--method", method).bytes == expected
    lines = b"".join(mapped).splitlines(keepends=True)
    random.Random(1).shuffle(lines)
    assert learn([tacit("reduce", stdin=b"".join(lines)).bytes], "--method", method).bytes == expected


def test_reduce_is_a_combiner(log):
    whole = in_order(tacit("map", log).bytes)
    first, second, third = map_pieces(log)
    combined = tacit("reduce", stdin=in_order(first, second)).bytes
    assert tacit("reduce", stdin=in_order(combined, third)).bytes == whole
    assert in_order(tacit("map", log, "--memory", "1M", "--threads", 3).bytes) == whole


@pytest.mark.parametrize("options", [(), ("--candidates", 2)])
def test_the_papers_chain(log, options):
    expected = tacit("learn", log, "--method", "jaccard", *options).bytes
    assert learn(chain(log, *options), "--method", "jaccard").bytes == expected


@pytest.mark.parametrize("method", METHODS)
def test_any_bytes_survive(tmp_path, method):
    odd = [bytes([byte]) for byte in range(255, 0, -1) if byte not in b'\n\t"'] + [b"%7C", "é|;".encode()]
    rows = [
        b"k%s%d\t%s\n" % (part, n, dalvik("A#Z").encode().replace(b"#", part)) for n, part in enumerate(odd)
    ]
    path = tmp_path / "odd.tsv"
    path.write_bytes(b"unit\tuser_agent\n" + b"".join(rows))
    mapped = tacit("map", path, "--key", "unit").bytes
    for line in mapped.splitlines():
        assert line.count(b"\t") == 1 and line.replace(b"\t", b"").decode("ascii").isprintable()
    options = ("--key", "unit", "--method", method)
    assert learn(shuffle([mapped]), *options).bytes == tacit("learn", path, *options).bytes
    assert "made with --key" in learn([mapped], status=2).err


def test_version_1_stays_readable():
    lines = (
        "1|35000011|agent|Dalvik/2 (Linux; U; Android 14; A%7CB%C3%A9 Build/X)\t3|AQACAA==;\r\n"
        "1|35000011|device|\t3|1767225600000000||AQACAA==;\n"
        "1||skipped|a reason\t2;"
    )
    result = learn([lines.encode()], "--method", "jaccard")
    assert [(row["model"], row["handsets"], row["records"]) for row in result.rows] == [("a|bé", "2", "3")]
    assert "skipped 2 rows: a reason" in result.err


def test_no_serial_number_is_written():
    number = imei("35000011", 424242)
    assert "424242" not in tacit("map", stdin=log_text([(number, f"App/1 ({number})")])).out


def test_a_piece_keeps_the_columns_of_its_head(tmp_path):
    """On its own, this piece would take its first column for the agent."""
    head = tmp_path / "head.csv"
    rows = [(dalvik("Proxy"), imei("35000011", n), "Real/1.0") for n in range(3)]
    head.write_text("Export of Monday\n" + log_text(rows, ("via", "imei", "user_agent"), "|"))
    mapped = tacit("map", "--head", head, stdin=log_text(rows, None, "|")).bytes
    assert learn([mapped], "--method", "jaccard").by_tac["35000011"]["model"] == "real"


def test_a_log_that_cannot_be_cut_is_refused(tmp_path, log):
    head = tmp_path / "head"
    for content in gzip.compress(log.read_bytes()), log.read_text().encode("utf-16"):
        head.write_bytes(content)
        assert "must be read whole" in tacit("map", "--head", head, status=1).err


def test_skipped_rows_and_empty_pieces(log):
    assert tacit("map").out == tacit("map", "--head", log).out == tacit("reduce").out == ""
    bad = tacit("map", "--head", log, stdin="one cell\n").bytes
    assert "every row was skipped" in learn([bad], status=1).err
    assert "skipped 2 rows" in learn([tacit("map", log).bytes, bad, bad]).err
    assert "line 1" in tacit("map", "--head", log, "--strict", stdin="one cell\n", status=1).err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("imei\tuser_agent", "not a partial result"),
        ("3|35000011|agent|A\t1|;", "newer tacit"),
        ("1|35000011|agent|A\t1|AQ", "cut short"),
        ("1|35000011|agent|A\t0|;", "damaged"),
        ("1|35000011|agent|A%FF\t1|;", "damaged"),
        ("1|35000011|agent|A%0AB\t1|;", "damaged"),
        ("1|35000011|agent|A\t1|AgABAA==;", "damaged"),
        ("1||agent|A\t1|;", "damaged"),
        ("1|35000011|what|A\t1;", "damaged"),
        ("1|35000011|agent|A\t9223372036854775807|;", "2^63"),
    ],
)
def test_bad_lines(line, message):
    for command in ("reduce",), ("learn", "-", "--format", "partial"):
        result = tacit(*command, stdin=f"1|35000011|agent|A\t1|;\n{line}\n", status=1)
        assert message in result.err and "standard input: line 2" in result.err


def test_a_lost_or_doubled_part_is_refused(log):
    first, second = shuffle(map_pieces(log))
    for parts in [first], [first, second, second]:
        assert "don't add up" in learn(parts, status=1).err


def test_a_repository_counts_a_result_once_however_it_was_cut(log, tmp_path):
    db = tmp_path / "partial.db"
    expected = tacit("learn", log, "--db", tmp_path / "direct.db").bytes
    assert learn(shuffle(map_pieces(log)), "--db", db).bytes == expected
    again = learn([tacit("map", log).bytes], "--db", db, "--memory", "1M")
    assert again.bytes == expected and "already loaded" in again.err


def test_load_ids(tmp_path):
    mapped = [tacit("map", stdin=log_text([(imei("35000011", 1), dalvik("A1"))])).bytes]
    records = [
        learn(mapped, "--db", tmp_path / "a.db", "--load-id", name).rows[0]["records"] for name in "aba"
    ]
    assert records == ["1", "2", "2"]
    learn([mapped[0][:-5]], "--db", tmp_path / "b.db", status=1)
    assert not (tmp_path / "b.db").exists()


def test_joins_refuse_lines_out_of_place(log):
    words, tacs = (tacit("map", log, "--step", step).bytes for step in ("extract", "count-tacs"))
    assert "both inputs" in tacit("reduce", "--step", "filter", stdin=in_order(words), status=1).err
    backwards = b"".join(reversed(tacs.splitlines(keepends=True)))
    assert "sorted" in tacit("reduce", "--step", "filter", stdin=backwards, status=1).err
    assert "middle of the paper's chain" in learn([words], "--method", "jaccard", status=1).err
    assert "--method jaccard" in learn(chain(log), status=2).err
