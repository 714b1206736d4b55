"""The second paper's design: the window as files in HDFS, and one job a pass with K reducers."""

from __future__ import annotations

import argparse
from pathlib import Path

from . import window
from .bundle import Bundle
from .hadoop import Hadoop, literal


class Window:
    def __init__(self, hadoop: Hadoop, folder: Path) -> None:
        self.hadoop, self.path = hadoop, f"{hadoop.work}/window"
        self.bundle = Bundle(folder)
        self.mapper = hadoop.task(
            self.bundle,
            "assign",
            f"{self.bundle.command('map', {'step': 'assign'})} {self.bundle.name}-centres -",
        )
        self.reducer = hadoop.task(self.bundle, "reduce", self.bundle.command("reduce", {}))
        self.bundle.close()
        self.passes = 0
        self.unwanted: list[str] = []

    def add(self, points: Path) -> None:
        self.hadoop.put(points, f"{self.path}/{points.name}")

    def remove(self, names: list[str]) -> None:
        """With the output of earlier passes, since each call of Hadoop takes seconds."""
        self.hadoop.remove(*(f"{self.path}/{name}" for name in names), *self.unwanted)
        self.unwanted = []

    def run_pass(self, centres: Path, sums: Path) -> None:
        self.passes += 1
        settings: dict[str, object] = {
            "mapreduce.job.reduces": centres.read_bytes().count(b"\n"),
            "mapreduce.job.maps": 1,
        }
        steps = (
            "-files",
            f"{centres.as_uri()}#{self.bundle.name}-centres",
            "-mapper",
            self.mapper,
            "-reducer",
            self.reducer,
        )
        output = self.hadoop.run(f"pass-{self.passes}", self.bundle, [literal(self.path)], settings, *steps)
        self.hadoop.fetch([output], sums)
        self.unwanted.append(output)


def cluster(hadoop: Hadoop, arguments: argparse.Namespace, folder: Path) -> None:
    with hadoop.working():
        hadoop.fs("-mkdir", "-p", f"{hadoop.work}/window")
        window.cluster(Window(hadoop, folder), arguments, folder)
