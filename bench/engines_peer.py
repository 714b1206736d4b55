"""The published method in Spark SQL, written to be fast: it counts distinct agents before it splits them.

usage: spark-submit engines_peer.py LOG.tsv STOP-WORDS
"""

import sys
from pathlib import Path

from pyspark.sql import SparkSession

# Lines are cut by hand, which spares Spark's CSV parser. The agent is the last column.
AGENTS = r"""
SELECT left(substring_index(substring_index(value, '\t', 3), '\t', -1), 8) AS tac,
    substring_index(value, '\t', -1) AS agent, count(*) AS n
FROM log WHERE NOT startswith(value, 'time') GROUP BY 1, 2
"""
PAIRS = """
SELECT tac, keyword, sum(n) AS together
FROM (
    SELECT tac, n, explode(array_distinct(split(lower(agent), '[ /;(),\\\\[\\\\]]'))) AS keyword
    FROM agents)
GROUP BY tac, keyword
HAVING NOT keyword RLIKE '^([0-9.]*|[0-9a-f]{14,})$' AND NOT array_contains(split(:stop, ' '), keyword)
"""
ANSWERS = """
WITH candidates AS (
    SELECT *, row_number() OVER (PARTITION BY tac ORDER BY together DESC, keyword) AS place FROM pairs),
scored AS (
    SELECT tac, keyword, together, together / (of_tac + of_keyword - together) AS jaccard FROM candidates
    JOIN (SELECT tac, sum(n) AS of_tac FROM agents GROUP BY tac) USING (tac)
    JOIN (SELECT keyword, sum(together) AS of_keyword FROM pairs GROUP BY keyword) USING (keyword)
    WHERE place <= 8)
SELECT tac, min_by(keyword, (-jaccard, -together, keyword)) FROM scored GROUP BY tac
"""

spark = SparkSession.builder.config("spark.log.level", "ERROR").getOrCreate()
spark.conf.set("spark.sql.shuffle.partitions", "4")
spark.conf.set("spark.sql.files.maxPartitionBytes", "512m")
spark.read.text(sys.argv[1]).createTempView("log")
spark.sql(AGENTS).cache().createTempView("agents")
spark.sql(PAIRS, args={"stop": " ".join(Path(sys.argv[2]).read_text().split())}).cache().createTempView(
    "pairs"
)
print("tac\tmodel")
for tac, keyword in sorted(spark.sql(ANSWERS).collect()):
    print(f"{tac}\t{keyword}")
spark.stop()
