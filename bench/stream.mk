.PHONY: bench-stream bench-kmeans bench-live bench-events

bench-stream: bench-tools
	$(VENV)/bin/python bench/stream_paper.py

bench-kmeans: bench-tools
	$(VENV)/bin/python bench/stream_speed.py costs
	$(VENV)/bin/python bench/stream_text.py
	$(VENV)/bin/python bench/stream_speed.py passes

bench-live: bench-tools
	$(VENV)/bin/python bench/stream_live.py

bench-events: bench-tools
	$(VENV)/bin/python bench/stream_events.py
