.PHONY: bench-capture

bench-capture: test-programs
	@scripts/packages install bench
	python3 bench/capture.py
