# A thin front for CMake. `make` only builds; `demo`, `test` and the benchmarks install what they need first.
BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS ?=
PREFIX ?= /usr/local
VENV ?= build/venv
MAKEFLAGS += --no-print-directory
export TACIT_BUILD = $(abspath $(BUILD))

define compile
	@cmake -S . -B $(BUILD) --log-level=WARNING $(CMAKE_FLAGS) $(1) >/dev/null
	@scripts/compile $(BUILD) --parallel $(JOBS) $(2)
endef

.PHONY: all demo test test-programs test-sanitized test-threads test-browser fuzz lint venv bench-tools bench bench-replay clean
.PHONY: parquet install uninstall deb test-install

all:
	@scripts/packages check build
	$(call compile,,--target tacit tacit_shared reference)

demo:
	@scripts/packages install build
	@$(MAKE) all
	$(BUILD)/tacit simulate | $(BUILD)/tacit learn - --output table
	@rm -f $(BUILD)/demo.db $(BUILD)/demo.db-*
	@for day in 1 2; do $(BUILD)/tacit simulate --tacs 800 --rows 200000 --seed $$day | \
		$(BUILD)/tacit learn - --db $(BUILD)/demo.db --quiet >/dev/null || exit; done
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

test: test-programs
	cd $(BUILD) && ctest --output-on-failure --parallel $(JOBS)
	scripts/pytest tests/commands

SANITIZED = -DTACIT_WERROR=ON -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-O1 -DTACIT_SANITIZE=

test-sanitized:
	$(MAKE) test BUILD=build-sanitize CMAKE_FLAGS="$(SANITIZED)address,undefined"

test-threads:
	$(MAKE) test BUILD=build-threads CMAKE_FLAGS="$(SANITIZED)thread"

test-browser: all
	@scripts/packages install test browser
	/usr/bin/python3 -m pytest tests/browser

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

bench-tools: test-programs venv
	@scripts/packages install bench
	@scripts/venv $(VENV) bench/requirements.txt

bench: bench-tools
	$(VENV)/bin/python bench/learn.py; learned=$$?; $(VENV)/bin/python bench/jobs.py && exit $$learned

bench-replay: bench-tools
	$(VENV)/bin/python bench/learn.py --replay

clean:
	rm -rf $(BUILD)

-include $(wildcard bench/*.mk engines/*.mk)
