.PHONY: bench-accuracy bench-paper

bench-accuracy: bench-tools
	$(VENV)/bin/python bench/accuracy.py

bench-paper: bench-tools
	$(VENV)/bin/python bench/accuracy.py --paper
