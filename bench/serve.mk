.PHONY: bench-serve

bench-serve: test-programs
	@scripts/packages install bench
	python3 bench/serve.py
