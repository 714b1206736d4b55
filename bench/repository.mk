.PHONY: bench-repository test-repository-model

bench-repository: all
	@scripts/packages install bench
	python3 bench/repository.py

test-repository-model: test-programs
	TACIT_MODEL_RUNS=1000 scripts/pytest tests/commands/test_loads_model.py
