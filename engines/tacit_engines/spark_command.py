"""Runs tacit on Spark, with any master, in client mode.

examples:
  spark-submit --master yarn tacit-spark.py learn /logs/2026-01-31 --db devices.db
  spark-submit tacit-spark.py watch kafka://broker:9092/xdr --db devices.db --checkpoint /tacit/xdr
  spark-submit tacit-spark.py cluster points.csv -k 8 --metric euclidean --work hdfs:///tmp
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from . import program, recognition, spark_cluster, spark_learn, spark_watch, window
from .spark import JavaErrors


def main() -> None:
    if "PYSPARK_GATEWAY_PORT" in os.environ:
        sys.stderr = JavaErrors()
    parser = argparse.ArgumentParser(
        "spark-submit tacit-spark.py",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    learn = commands.add_parser("learn", help="recognise the models in logs")
    learn.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="a file, folder or glob that Spark can read"
    )
    recognition.add_arguments(learn, "2G")
    learn.set_defaults(run=spark_learn.learn)

    watch = commands.add_parser("watch", help="keep a repository current from a folder or a Kafka topic")
    watch.add_argument(
        "source", metavar="SOURCE", help="a folder that Spark can read, or kafka://BROKERS/TOPIC"
    )
    watch.add_argument("--checkpoint", required=True, metavar="FOLDER", help="where Spark keeps its place")
    watch.add_argument(
        "--every", type=program.count, default=10, metavar="SECONDS", help="between batches (default: 10)"
    )
    watch.add_argument("--once", action="store_true", help="take what is there now, and stop")
    watch.add_argument(
        "--head", metavar="FILE", help="a topic's header and first rows (default: its first messages)"
    )
    watch.add_argument(
        "--source-option",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="for Spark's Kafka or file source",
    )
    recognition.add_arguments(watch, "2G", but=("load-id", "output", "coverage"))
    watch.set_defaults(run=spark_watch.watch)

    cluster = commands.add_parser("cluster", help="run K-means over a cached window")
    cluster.add_argument(
        "--work",
        default=".",
        metavar="FOLDER",
        help="where to make a work folder that executors can read (default: .)",
    )
    window.add_arguments(cluster, latency="30s", overhead="300ms")
    cluster.set_defaults(run=spark_cluster.cluster)

    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="tacit-") as folder:
        arguments.run(arguments, Path(folder))
