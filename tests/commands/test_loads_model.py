"""Random lives of two repositories, against a plain model of their counts."""

import gzip
import os
import random
import subprocess
import time
from collections import Counter
from dataclasses import dataclass

import pytest
from support import TACIT, dalvik, imei, log_text, tacit
from watching import query

RUNS = int(os.environ.get("TACIT_MODEL_RUNS", "30"))
STEPS = 10
HEADER = ("time", "imei", "user_agent", "other")
FIRST_DAY, DAY = 1767225600, 86400
AGENT, OTHER = 2, 3


@dataclass(frozen=True)
class Load:
    rows: tuple
    column: int = AGENT
    step: int = 0  # of two versions, a merge keeps the later


class Site:
    """A repository, and the loads that it should have by their names."""

    def __init__(self, folder, name):
        self.name, self.db, self.loads, self.retired = name, folder / f"{name}.db", {}, set()

    def tacs(self):
        return {row[1][:8] for load in self.loads.values() for row in load.rows}

    def check(self):
        rows = [(row[0], row[1], row[load.column]) for load in self.loads.values() for row in load.rows]
        devices = dict.fromkeys(self.retired, (0, 0, None))
        for tac in self.tacs():
            own = [row for row in rows if row[1][:8] == tac]
            devices[tac] = (len(own), len({row[1] for row in own}), max(row[0] for row in own))
        found = query(self.db, "SELECT tac, records, handsets, strftime('%s', last_seen) + 0 FROM answers")
        assert {tac: tuple(rest) for tac, *rest in found} == devices
        pairs = Counter((row[1][:8], row[2]) for row in rows)
        assert {
            (tac, agent): count for tac, agent, count, _ in query(self.db, "SELECT * FROM evidence")
        } == pairs
        assert sorted(count for (count,) in query(self.db, "SELECT records FROM loads")) == sorted(
            len(load.rows) for load in self.loads.values()
        )
        return rows


class Life:
    def __init__(self, folder, seed):
        self.folder, self.chance, self.step = folder, random.Random(seed), 0
        self.sites = [Site(folder, "north"), Site(folder, "south")]
        self.logs = {}  # each file's rows now

    def new_rows(self):
        """More than a KiB of them, of some of the TACs, on one day."""
        pick = self.chance
        start, tacs = FIRST_DAY + pick.randrange(5) * DAY, pick.sample(range(8), 3)
        rows = []
        for _ in range(pick.randrange(30, 90)):
            tac = pick.choice(tacs)
            agent = pick.choice([dalvik(f"QX-{tac}00").replace("2.1.0", "2"), "okhttp/4", "Player/7 (Linux)"])
            handset = imei(f"3512340{tac}", pick.randrange(12))
            rows.append((start + pick.randrange(DAY), handset, agent, f"Other{pick.randrange(3)}/1"))
        return tuple(rows)

    def write(self, name, rows):
        """In a folder of its own, as one of several forms of the same log."""
        text = log_text(rows, HEADER)
        data = text.replace("\n", self.chance.choice(["\n", "\n", "\r\n"])).encode()
        path = self.folder / f"step{self.step}" / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(gzip.compress(data) if self.chance.random() < 0.3 else data)
        return path

    def run(self, *arguments):
        """Perhaps after a first try that is killed."""
        if self.chance.random() < 0.25:
            with subprocess.Popen(
                [TACIT, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            ) as job:
                time.sleep(self.chance.random() * 0.04)
                job.kill()
        tacit(*arguments)

    def some_log(self):
        """A new one, a known one, or one that has grown."""
        if not self.logs or self.chance.random() < 0.5:
            name = f"log{len(self.logs)}"
            self.logs[name] = self.new_rows()
        else:
            name = self.chance.choice(sorted(self.logs))
            self.logs[name] += self.new_rows() if self.chance.random() < 0.5 else ()
        return name

    def note(self, site, name, column):
        old = site.loads.get(name)
        if not old or (old.rows, old.column) != (self.logs[name], column):
            site.loads[name] = Load(self.logs[name], column, self.step)

    def load(self, site):
        names = {self.some_log() for _ in range(self.chance.randrange(1, 4))}
        column = OTHER if self.chance.random() < 0.2 else AGENT
        paths = [self.write(name, self.logs[name]) for name in sorted(names)]
        self.run("learn", *paths, "--db", site.db, "--agent", HEADER[column])
        for name in names:
            self.note(site, name, column)

    def watch(self, site):
        name = self.some_log()
        if site.loads.get(name, Load(())).column == AGENT:
            self.run("watch", self.write(name, self.logs[name]), "--db", site.db, "--agent", HEADER[AGENT])
            self.note(site, name, AGENT)

    def replace(self, site):
        name, parts = f"{site.name}/{self.chance.randrange(2)}", [self.new_rows(), self.new_rows()]
        paths = [self.write(f"part{number}", rows) for number, rows in enumerate(parts)]
        self.run("learn", *paths, "--db", site.db, "--agent", HEADER[AGENT], "--load-id", name)
        site.loads[name] = Load(parts[0] + parts[1], AGENT, self.step)

    def remove(self, site):
        if site.loads:
            name = self.chance.choice(sorted(site.loads))
            tacit("loads", "--db", site.db, "--remove", name)
            del site.loads[name]

    def drop(self, site):
        day = self.chance.randrange(1, 4)
        old = [name for name, load in site.loads.items() if max(load.rows)[0] < FIRST_DAY + day * DAY]
        if old:
            self.run("loads", "--db", site.db, "--before", f"2026-01-0{1 + day}")
            site.retired |= site.tacs()
            site.loads = {name: load for name, load in site.loads.items() if name not in old}
            site.retired -= site.tacs()

    def merge(self, site):
        other = self.sites[site is self.sites[0]]
        if not query(other.db, "SELECT * FROM answers"):
            return
        self.run("merge", "--db", site.db, other.db)
        site.retired |= other.retired
        for name, load in other.loads.items():
            own = site.loads.get(name, load)
            if "/" in name or len(own.rows) == len(load.rows):
                same = (own.rows, own.column) == (load.rows, load.column)
                site.loads[name] = own if same or own.step > load.step else load
            else:
                site.loads[name] = own if len(own.rows) > len(load.rows) else load


@pytest.mark.parametrize("seed", range(RUNS))
def test_a_random_life(tmp_path, seed):
    life = Life(tmp_path, seed)
    actions = [life.load, life.load, life.watch, life.watch, life.replace, life.replace]
    actions += [life.remove, life.remove, life.merge, life.merge, life.drop]
    for life.step in range(STEPS):
        site = life.chance.choice(life.sites)
        life.chance.choice(actions)(site)
        rows = site.check()
    if rows:
        expected = tacit("learn", "-", stdin=log_text(rows, HEADER[:3])).rows
        assert [row for row in tacit("lookup", "--db", site.db).rows if row["records"] != "0"] == expected
