.PHONY: bench-jobs

bench-jobs: bench-tools
	$(VENV)/bin/python bench/jobs.py
