.PHONY: bench-accuracy

bench-accuracy: bench-tools
	$(VENV)/bin/python bench/accuracy.py
