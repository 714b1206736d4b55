# Tests and benchmarks on real Hadoop and Spark daemons. Their downloads, about 700 MB, stay in build/engines.
ENGINES = build/engines
FETCH_JARS = rm -rf $(@D) && mvn -q -B -f $< org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies \
	-DincludeScope=runtime -DoutputDirectory="$(abspath $(@D))" && touch $@

.PHONY: engine-tools test-engines test-hosts bench-engines

engine-tools:
	@scripts/packages install build python engines
	@$(MAKE) all parquet $(ENGINES)/hadoop/fetched $(ENGINES)/spark-kafka/fetched $(ENGINES)/loopback.so
	@scripts/venv $(ENGINES)/venv engines/sandbox/requirements.txt

$(ENGINES)/hadoop/fetched: engines/sandbox/hadoop.xml
	$(FETCH_JARS)

$(ENGINES)/spark-kafka/fetched: engines/sandbox/spark-kafka.xml
	$(FETCH_JARS)

$(ENGINES)/loopback.so: engines/sandbox/loopback.c
	@mkdir -p $(@D)
	$(CC) -D_GNU_SOURCE -O2 -shared -fPIC -o $@ $<

test-engines: engine-tools test-kafka
	$(ENGINES)/venv/bin/pip install --quiet --disable-pip-version-check --config-settings build-dir=build/wheel .
	$(ENGINES)/venv/bin/python -m pytest -x tests/engines/test_hadoop.py tests/engines/test_spark.py

# Not in CI: it needs root, for its network namespaces.
test-hosts: engine-tools
	$(ENGINES)/venv/bin/python -m pytest tests/engines/test_hosts.py

bench-engines: engine-tools
	$(ENGINES)/venv/bin/python bench/engines.py
