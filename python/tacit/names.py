"""Fills a catalogue with marketing names and types for a repository's models, from `device-detector`.

pip install '.[names]'
python -m tacit.names devices.db
"""

import csv
import re
import sys
import tempfile
from pathlib import Path as LocalPath

from ._data import Path, take_table
from ._job import Job
from ._library import c_text, call, library
from .errors import Error, UnavailableError

CATALOGUE = "device-detector.csv"
TYPES = {
    "smartphone": "phone",
    "phablet": "phone",
    "feature phone": "feature-phone",
    "tablet": "tablet",
    "wearable": "watch",
}


def folded(text: str) -> str:
    return re.sub(r"\W|_", "", text.casefold())


def describe(model: str, brand: str) -> dict[str, str] | None:
    """What the detector's rules say of a model, if they know it as this brand's."""
    try:
        from device_detector import DeviceDetector
    except ImportError as missing:
        raise UnavailableError("names need the extra of that name: pip install '.[names]'") from missing
    found = DeviceDetector(
        f"Dalvik/2.1.0 (Linux; U; Android 12; {model} Build/A)", skip_bot_detection=True
    ).parse()
    maker, name = found.device_brand().removesuffix(" Mobile"), found.device_model()
    # Short codes recur among makers, and a sub-brand's phone carries its parent's.
    is_other_makers = (
        brand and folded(brand) not in folded(maker + name) and folded(maker) not in folded(brand + model)
    )
    if not maker or not name or is_other_makers:
        return None
    stands_alone = folded(maker) in folded(name) or re.match(r"[^\W\d]{4}", name)
    return {
        "model": model,
        "brand": brand or maker,
        "marketing name": name if stands_alone else f"{maker} {name}",
        "device type": TYPES.get(found.device_type(), ""),
    }


def fill(db: Path) -> int:
    """Imports the catalogue `device-detector.csv`, or replaces it, and returns how many models it names."""
    job = Job({"db": db})
    answers = job.run(lambda: take_table(call("lookup", None, 0, job.options))).to_pylist()
    models = {
        (row["model"], row["brand"] or "") for row in answers if row["model"] and row["brand"] != "Apple"
    }
    rows = [row for model in sorted(models) if (row := describe(*model))]
    if not rows:
        return 0
    with tempfile.TemporaryDirectory() as folder:
        path = LocalPath(folder, CATALOGUE)
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        job = Job({"db": db})
        job.run(lambda: library.tacit_table_free(call("catalog", c_text(path), job.options)))
    return len(rows)


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    try:
        print(f"tacit: named {fill(sys.argv[1])} models", file=sys.stderr)
    except Error as failure:
        sys.exit(f"tacit: {failure}")
