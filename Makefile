PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test lint docs lessons bench bench-all check-install check-lowest check-frameworks

demo: $(VENV)/has-run
	$(BIN)/gdanim render sgd --out sgd.mp4

test: $(VENV)/has-test
	$(BIN)/python -m pytest -q -n 2 --dist worksteal

lint: $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/has-torch
	$(BIN)/python docs/generate.py --media

lessons: $(VENV)/has-run
	for name in adam regularise; do \
		$(BIN)/gdanim lesson examples/$$name.toml $(foreach kind,pptx html mp4 pdf,--out examples/out/$$name.$(kind)) || exit; \
	done

bench: $(VENV)/has-test
	$(BIN)/python benchmarks/run.py $(PARTS)

# These baselines need gigabytes, so they have an environment of their own. See benchmarks/baseline_manim.py.
bench-all: $(VENV)/has-test
	$(PYTHON) -m venv $(VENV)/heavy
	$(VENV)/heavy/bin/python -m pip install -q pandas imageio-ffmpeg parallel-matplotlib-animation manim
	$(BIN)/python benchmarks/run.py --heavy-python $(VENV)/heavy/bin/python $(PARTS)

check-install:
	PYTHON=$(PYTHON) bash .ci/check-install

# Lightning, Hugging Face, JAX and Keras are gigabytes, and the check downloads distilgpt2.
check-frameworks:
	$(PYTHON) -m venv $(VENV)/frameworks
	$(VENV)/frameworks/bin/python -m pip install -q -e ".[test,torch,frameworks]"
	$(VENV)/frameworks/bin/python -m pytest -q tests/check_frameworks.py

check-lowest:
	bash .ci/check-lowest

$(VENV)/has-run: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q -e .
	$(BIN)/python -m compileall -q src
	touch $@

$(VENV)/has-%: $(VENV)/has-run
	$(BIN)/python -m pip install -q -e ".[$*]"
	touch $@
