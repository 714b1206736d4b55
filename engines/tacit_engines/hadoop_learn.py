"""Recognition on Hadoop Streaming: one job that gathers evidence, or the paper's chain of five."""

from __future__ import annotations

import argparse
import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import recognition
from .bundle import Bundle
from .hadoop import Hadoop, literal
from .program import Failure, Options

UNSPLIT = 1 << 62
# A reducer gets all the lines of one TAC or keyword, which is the second field of the key.
JOIN = {
    "mapreduce.map.output.key.field.separator": "|",
    "mapreduce.partition.keypartitioner.options": "-k2,2",
}
BY_FIELD = ("-partitioner", "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner")


class Logs:
    """The input, and how a mapper that starts in the middle of a file learns that file's columns."""

    def __init__(self, hadoop: Hadoop, bundle: Bundle, arguments: argparse.Namespace) -> None:
        patterns = [
            re.sub(r"(\{.*?\})|,", lambda found: found[1] or literal(","), each) for each in arguments.inputs
        ]
        self.paths = [path for pattern in patterns for path in hadoop.without_hidden(pattern)]
        self.sizes = sizes = hadoop.sizes(self.paths) if self.paths else {}
        if any(path.endswith(".parquet") for path in sizes):
            raise Failure("Hadoop Streaming passes lines, so Parquet needs Spark: use tacit-spark.py learn")
        if not sizes:
            raise Failure(f"{', '.join(arguments.inputs)}: there are no files")
        self.bytes = sum(sizes.values())
        large = [
            path
            for path, size in sizes.items()
            if size > arguments.split_size and not path.endswith((".gz", ".zst"))
        ]
        with ThreadPoolExecutor(4) as pool:
            heads = list(pool.map(lambda path: hadoop.head(path, recognition.HEAD_BYTES), large))
        splittable = all(recognition.can_be_split(head, arguments.options) for head in heads)
        self.settings: dict[str, object] = {
            "mapreduce.input.fileinputformat.input.dir.recursive": "true",
            "mapreduce.input.fileinputformat.split.minsize": arguments.split_size if splittable else UNSPLIT,
            "mapreduce.job.maps": self.bytes // arguments.split_size + 1,
            # Hadoop would also end a line at a carriage return inside an agent.
            "textinputformat.record.delimiter": "\n",
        }
        # A task knows its file by a longer, qualified name, so the longest ending decides.
        endings = {re.sub(r"^\w+:/*|^(\.\.?/)*/*", "", path): head for path, head in zip(large, heads)}  # noqa: B905
        self.choose_head = "\n".join(
            [
                'case "$mapreduce_map_input_start $mapreduce_map_input_file" in',
                '"0 "*) ;;',
                *(
                    f"*/{shlex.quote(ending)}) set -- --head {bundle.add(endings[ending])} ;;"
                    for ending in sorted(endings, key=len, reverse=True)
                    if splittable
                ),
                '*) echo "tacit: standard input: it changed after the job was planned" >&2; exit 1 ;;',
                "esac\n",
            ]
        )


class Recognition:
    def __init__(self, hadoop: Hadoop, arguments: argparse.Namespace, folder: Path) -> None:
        self.hadoop, self.options = hadoop, arguments.options
        self.bundle = Bundle(folder)
        self.logs = Logs(hadoop, self.bundle, arguments)
        self.settings: dict[str, object] = {
            "mapreduce.job.reduces": arguments.reducers or recognition.reducers(self.logs.bytes)
        }
        self.reduce = self.task("reduce")

    def task(self, command: str, step: str = "") -> str:
        options: Options = {**self.options, "step": step} if step else self.options
        body = self.bundle.command(command, options)
        if command == "map" and step != "count-keywords":
            body = f'{self.logs.choose_head}{body} "$@"'
        return self.hadoop.task(self.bundle, step or command, body)

    def count(self, name: str, mapper: str) -> str:
        settings = {**self.settings, **self.logs.settings}
        return self.hadoop.run(
            name, self.bundle, self.logs.paths, settings, "-mapper", mapper, "-reducer", self.reduce
        )

    def join(self, name: str, reducer: str, *inputs: str) -> str:
        steps = ("-mapper", "cat", "-reducer", reducer, *BY_FIELD)
        return self.hadoop.run(name, self.bundle, map(literal, inputs), {**self.settings, **JOIN}, *steps)

    def gather_evidence(self) -> list[str]:
        mapper = self.task("map")
        self.bundle.close()
        return [self.count("evidence", mapper)]

    def run_chain(self) -> list[str]:
        tasks = {step: self.task("map", step) for step in ("extract", "count-tacs", "count-keywords")}
        tasks |= {step: self.task("reduce", step) for step in ("filter", "coefficient")}
        self.bundle.close()
        words = self.count("extract", tasks["extract"])
        tacs = self.count("count-tacs", tasks["count-tacs"])
        pairs = self.join("filter", tasks["filter"], tacs, words)
        steps = ("-mapper", tasks["count-keywords"], "-combiner", self.reduce, "-reducer", self.reduce)
        counts = self.hadoop.run("count-keywords", self.bundle, [literal(words)], self.settings, *steps)
        return [tacs, self.join("coefficient", tasks["coefficient"], counts, pairs)]


def learn(hadoop: Hadoop, arguments: argparse.Namespace, folder: Path) -> None:
    options = arguments.options
    recognition.check_options(options)
    jobs = Recognition(hadoop, arguments, folder)
    # A repository keeps evidence, which the chain does not.
    chained = str(options.get("method")).lower() == "jaccard" and "db" not in options
    with hadoop.working():
        hadoop.fetch(jobs.run_chain() if chained else jobs.gather_evidence(), folder / "result")
    recognition.learn_files(folder / "result", options, jobs.logs.sizes)
