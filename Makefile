# A thin front for CMake. `make` only builds; `demo`, `test` and the benchmarks install what they need first.
BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS ?=
PREFIX ?= /usr/local
VENV ?= build/venv
PACKAGE = build/package
MAKEFLAGS += --no-print-directory
export TACIT_BUILD = $(abspath $(BUILD))

define compile
	@cmake -S . -B $(BUILD) --log-level=WARNING $(CMAKE_FLAGS) $(1) >/dev/null
	@scripts/compile $(BUILD) --parallel $(JOBS) $(2)
endef

.PHONY: all demo test test-command test-programs test-sanitized test-threads test-browser fuzz lint venv bench-tools bench bench-replay clean
.PHONY: package-tools test-arm64 parquet install uninstall deb test-install

all:
	@scripts/packages check build
	$(call compile,,--target tacit tacit_shared tacit_lookup reference)

ALL_EVIDENCE = --hosts host --radio radio

demo:
	@scripts/packages install build
	@$(MAKE) all
	$(BUILD)/tacit simulate --encrypted | $(BUILD)/tacit learn - $(ALL_EVIDENCE) --add name,type,radio --output table
	@rm -f $(BUILD)/demo.db $(BUILD)/demo.db-*
	@for day in 1 2; do $(BUILD)/tacit simulate --encrypted --tacs 800 --rows 200000 --seed $$day | \
		$(BUILD)/tacit learn - $(ALL_EVIDENCE) --db $(BUILD)/demo.db --quiet >/dev/null || exit; done
	@$(BUILD)/tacit report --db $(BUILD)/demo.db -o $(BUILD)/demo.html --quiet
	@printf '\nA report on two days of a larger made-up network. Open it in a web browser:\n%s\n' \
		'$(abspath $(BUILD))/demo.html'

parquet: build/parquet/libtacit_parquet.so
	@mkdir -p $(BUILD) && { [ -e $(BUILD)/parquet ] || ln -s $(abspath build/parquet) $(BUILD)/parquet; }

build/parquet/libtacit_parquet.so: parquet/plugin.cc parquet/requirements.txt src/ingest/parquet/plugin.h
	@scripts/packages install parquet
	@parquet/tacit-add-parquet $(@D)

install: all
	@scripts/install add $(BUILD) '$(PREFIX)'

uninstall: all
	@scripts/install remove $(BUILD) '$(PREFIX)'

deb:
	@scripts/packages install build deb
	@$(MAKE) all
	@cd $(BUILD) && cpack >/dev/null && echo "Install it with: sudo apt-get install $$(ls -t "$$PWD"/tacit_*.deb | head -n 1)"

test-programs:
	@scripts/packages install build test
	$(call compile,-DTACIT_TESTS=ON)

test: test-command
	$(PACKAGE)/bin/pip install --quiet --disable-pip-version-check --config-settings build-dir=build/wheel .
	$(PACKAGE)/bin/python -m pytest tests/package/test_python.py

package-tools:
	@scripts/packages install python
	@scripts/venv $(PACKAGE) parquet/requirements.txt
	@scripts/venv $(PACKAGE) tests/package/requirements.txt

test-command: test-programs parquet package-tools
	cd $(BUILD) && ctest --output-on-failure --parallel $(JOBS)
	scripts/pytest tests/commands
	$(PACKAGE)/bin/python -m pytest tests/package/test_parquet.py

SANITIZED = -DTACIT_WERROR=ON -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-O1 -DTACIT_SANITIZE=

test-sanitized:
	$(MAKE) test-command BUILD=build-sanitize CMAKE_FLAGS="$(SANITIZED)address,undefined"

# ThreadSanitizer cannot see into GLib's or Arrow's own allocator.
test-threads: export G_SLICE = always-malloc
test-threads: export ARROW_DEFAULT_MEMORY_POOL = system
test-threads: export TSAN_OPTIONS = suppressions=$(CURDIR)/tests/unseen-races.txt
test-threads:
	$(MAKE) test-command BUILD=build-threads CMAKE_FLAGS="$(SANITIZED)thread"

test-arm64: all
	@scripts/packages install arm64
	scripts/arm64

test-browser: all
	@scripts/packages install test browser
	@command -v geckodriver >/dev/null || $(MAKE) build/gecko/bin/geckodriver
	PATH="$$PATH:$(abspath build/gecko/bin)" /usr/bin/python3 -m pytest -rs tests/browser

# Debian 12 has no geckodriver. Without one, Firefox's tests are skipped.
build/gecko/bin/geckodriver:
	@if command -v micromamba >/dev/null; then micromamba create -q -y -p $(abspath build/gecko) -c conda-forge geckodriver; fi

test-install: all
	@scripts/packages install test deb install
	scripts/pytest tests/install

fuzz:
	@scripts/packages install build lint
	scripts/fuzz

lint: test-programs venv
	@scripts/packages install lint
	PATH="$(abspath $(VENV))/bin:$$PATH" scripts/lint

venv:
	@scripts/packages install python
	@scripts/venv $(VENV) scripts/requirements.txt

bench-tools: parquet test-programs venv
	@scripts/packages install bench
	@scripts/venv $(VENV) bench/requirements.txt

bench: bench-tools
	$(VENV)/bin/python bench/learn.py $(if $(ONLY),--only $(ONLY)); learned=$$?; $(VENV)/bin/python bench/jobs.py && exit $$learned

bench-replay: bench-tools
	$(VENV)/bin/python bench/learn.py --replay

clean:
	rm -rf $(BUILD)

-include $(wildcard bench/*.mk engines/*.mk)
