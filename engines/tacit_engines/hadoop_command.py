"""Runs tacit on Hadoop MapReduce. It needs `hadoop` and `mapred` on PATH or under $HADOOP_HOME/bin.

examples:
  tacit-hadoop learn /logs/2026-01-31 --db devices.db
  tacit-hadoop learn 'hdfs://nn/logs/*.gz' --method jaccard -D mapreduce.job.queuename=night
  tacit-hadoop cluster spool/ -k 5 --text text --topics topics.txt --window paper
"""

import argparse
import tempfile
from pathlib import Path

from . import hadoop_cluster, hadoop_learn, recognition, window
from .hadoop import Hadoop


def main() -> None:
    parser = argparse.ArgumentParser(
        "tacit-hadoop", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("-D", action="append", default=[], metavar="NAME=VALUE", help="a Hadoop setting")
    shared.add_argument(
        "--work",
        default=".",
        metavar="FOLDER",
        help="where in HDFS to make a work folder (default: your home)",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    learn = commands.add_parser("learn", parents=[shared], help="recognise the models in logs")
    learn.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="a file, folder or glob that Hadoop can read"
    )
    recognition.add_arguments(learn, "512M")
    learn.set_defaults(run=hadoop_learn.learn)

    cluster = commands.add_parser("cluster", parents=[shared], help="run K-means over a window in HDFS")
    window.add_arguments(cluster, latency="10m", overhead="15s")
    cluster.set_defaults(run=hadoop_cluster.cluster)

    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="tacit-") as folder:
        arguments.run(
            Hadoop(arguments.D, arguments.work, "quiet" in arguments.options), arguments, Path(folder)
        )
