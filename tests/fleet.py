"""A small repository with known answers, for the tests of the jobs that read one."""

import shutil
from pathlib import Path

import pytest
from support import dalvik, imei, log_text, tacit

MODELS = {
    "35123401": "QX-200",
    "35123402": "QX-200",
    "01234501": "Zeta Note 4",
    "86000001": "SM-Z910B",
    "86000002": "X1",
}
SILENT = "35999901"

PLAY = (
    "Retail Branding,Marketing Name,Device,Model\r\n"
    ",,otter,QX-200\r\n"
    "Qorex,Otter One,otter,QX-200\r\n"
    'Qorex,"Otter One, Max",otter2,QX-200\r\n'
    "Samsung,Galaxy Z91 Ultra,z91,SM-Z910B\r\n"
    "Samsung,Galaxy Z91 Ultra,z91,SM-Z910U\r\n"
    "Samsung,Galaxy Z92,z92,SM-Z920B\r\n"
).encode("utf-16")


@pytest.fixture(scope="session")
def learned_db(tmp_path_factory):
    path = tmp_path_factory.mktemp("fleet") / "devices.db"
    agents = {tac: dalvik(model) for tac, model in MODELS.items()} | {SILENT: "okhttp/4.9.0"}
    rows = [
        (imei(tac, serial), agent)
        for size, (tac, agent) in enumerate(agents.items(), 6)
        for serial in range(size)
    ]
    tacit("learn", "-", "--db", path, stdin=log_text(rows))
    return path


@pytest.fixture
def db(learned_db, tmp_path):
    return Path(shutil.copy(learned_db, tmp_path))


def import_list(db, content, *flags, name="list.csv", status=0):
    path = db.parent / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return tacit("catalog", "--db", db, path, *flags, status=status)
