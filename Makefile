# A thin front for the CMake presets. The command ends up at build/release/robam.
#
#   make          build the command
#   make demo     build it and run the demo
#   make test     build and run the tests; ROBAM_DATA names a folder of real data to test on too
#   make docs     build the manual as a site, in build/manual
#   make bench    time robam beside its peers, and every feature; ROWS goes to bench/run
#
# Each first installs the Debian packages that it is missing. PRESET may be release, asan or tsan.
PRESET ?= release
PYTHON ?= python3
CMAKE_FLAGS ?=
BUILD := build/$(PRESET)
VENV := build/venv

.PHONY: build demo test docs bench clean

build:
	@scripts/install-packages build
	@test -f $(BUILD)/build.ninja || cmake --preset $(PRESET) -DROBAM_BUILD_TESTS=OFF $(CMAKE_FLAGS)
	cmake --build --preset $(PRESET) --target robam_cli

demo: build
	$(BUILD)/robam demo

test: $(VENV)/ready
	@scripts/install-packages build test
	cmake --preset $(PRESET) -DROBAM_BUILD_TESTS=ON $(CMAKE_FLAGS)
	cmake --build --preset $(PRESET)
	ctest --test-dir $(BUILD) --output-on-failure --parallel $$(nproc)
	ROBAM=$(BUILD)/robam $(VENV)/bin/python -m pytest -q -n auto tests/cli $(PYTEST_FLAGS)

$(VENV)/ready: tests/requirements.txt
	@scripts/install-packages test
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet -r tests/requirements.txt
	touch $@

docs: build $(VENV)/ready
	$(VENV)/bin/python -m pip install --quiet -r docs/requirements.txt
	$(VENV)/bin/python scripts/build_manual.py $(BUILD)/robam

bench:
	bench/run $(ROWS)

clean:
	rm -rf build
