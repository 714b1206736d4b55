"""Repositories and streams for the tests of reports."""

import random

from support import dalvik, imei, log_text, tacit

MARKUP = [
    "</script><script>document.title='run'</script>",
    "<img src=x onerror=\"document.title='run'\">",
    "'><svg onload=\"document.title='run'\">",
    "<!--<script> &amp; \\u003c %s%n",
]


def phones(tac, agent, handsets, each=1):
    return [(imei(tac, serial * 7), agent) for serial in range(handsets)] * each


def learn(db, rows, *flags):
    return tacit("learn", "-", "--db", db, *flags, stdin=log_text(rows))


def report(db, *flags):
    page = db.with_suffix(".html")
    tacit("report", "--db", db, "-o", page, *flags)
    return page


def two_days(folder):
    """200 records of 50 handsets. On the second day one TAC is new and one shows its model at last."""
    db = folder / "two.db"
    known = phones("35000001", dalvik("QX-200"), 20, 4) + phones("01000002", dalvik("QX-200"), 10, 2)
    learn(db, known + phones("35000003", "curl", 5, 12) + phones("35000004", "curl", 10))
    learn(db, phones("35000004", dalvik("LM2304A"), 10, 2) + phones("35000005", dalvik("QX-2000"), 5, 2))
    return db


def with_markup(folder):
    """Markup in the file's name, in agents, and in models, brands and marketing names, new and old."""
    db = folder / "<b>&'x.db"
    tacs = [f"3500001{index}" for index in range(len(MARKUP))]
    learn(
        db, [row for tac, text in zip(tacs, MARKUP, strict=True) for row in phones(tac, f"App/1 {text}", 5)]
    )
    for turn in (1, 0):
        for index, tac in enumerate(tacs):
            text = MARKUP[index - turn]
            tacit("set", "--db", db, tac, text, "--brand", text)
    names = folder / "names.tsv"
    names.write_text(log_text(zip(tacs, MARKUP, strict=True), ("TAC", "Marketing Name")))
    tacit("catalog", "--db", db, names)
    return db


def drifting_points(count, header="time,x,y"):
    """Three blobs, 100 points a second, which move half way."""
    noise = random.Random(1)
    lines = [header]
    for index in range(count):
        centre = index % 3 * 10 + (40 if index >= count // 2 else 0)
        lines.append(
            f"{1767225600 + index / 100:.2f},{noise.gauss(centre, 1):.3f},{noise.gauss(-centre, 1):.3f}"
        )
    return "\n".join(lines) + "\n"
