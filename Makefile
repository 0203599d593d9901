# `make demo` and `make test` set up whatever is missing first.
PYTHON ?= python3
BIN := .venv/bin
# The environment holds its own ROS; a sourced one must not leak into it.
unexport PYTHONPATH AMENT_PREFIX_PATH CMAKE_PREFIX_PATH COLCON_PREFIX_PATH LD_LIBRARY_PATH
export ROS_AUTOMATIC_DISCOVERY_RANGE := LOCALHOST

.PHONY: demo test test-all setup lock clean

demo: setup
	$(BIN)/ragu demo

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -m "not live and not extra" --numprocesses 2 --dist loadfile
	$(BIN)/pytest -m "live and not extra"

test-all: test
	$(BIN)/pytest -m extra

setup:
	@command -v $(PYTHON) >/dev/null || { echo "make setup needs $(PYTHON) on PATH" >&2; exit 1; }
	@$(PYTHON) ragu_tools/bootstrap.py

lock: setup
	.venv/tools/bin/uv pip compile --quiet --python $(BIN)/python --no-header --no-annotate \
		--overrides requirements/overrides.txt requirements/*.in -o requirements/lock.txt

clean:
	rm -rf .venv out
