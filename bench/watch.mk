.PHONY: bench-watch

bench-watch: test-programs
	@scripts/packages install bench
	python3 bench/watch.py
