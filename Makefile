# Every target sets up what it needs, in .venv. The machine needs only Python 3.11+, make and a C compiler.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
COMPILED := $(shell grep -rl --include='*.py' '^. cython:' src) $(shell find src -name '*.pxd')
# Read from pyproject.toml, since asking pip for `.[all]` would compile the package again.
EXTRAS = $(shell $(PYTHON) -c "import shlex, tomllib; \
	extras = tomllib.load(open('pyproject.toml', 'rb'))['project']['optional-dependencies']; \
	print(shlex.join(need for name in extras if name != 'all' for need in extras[name]))")

.PHONY: demo test lint check-install accuracy bench clean

demo: $(VENV)/compiled
	$(BIN)/wikinym demo

# The tests run on a second build, in which a wrong index raises an error. They start hundreds of processes,
# so bytecode is kept whatever the environment says.
test: $(VENV)/compiled $(VENV)/development
	rm -rf build/checked/tree
	WIKINYM_CHECKED=1 $(BIN)/python setup.py --quiet build_ext --build-lib build/checked/modules
	$(BIN)/python setup.py --quiet build_py --build-lib build/checked/tree
	cp -R build/checked/modules/. build/checked/tree
	PYTHONPATH=$(CURDIR)/build/checked/tree PYTHONDONTWRITEBYTECODE= \
		$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(TESTS)

lint: $(VENV)/development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Builds a wheel from the last commit by its git URL, and runs the demo from it, far from the checkout.
check-install: $(VENV)/installed
	set -e; folder=$$(mktemp -d); trap 'rm -rf "$$folder"' EXIT; \
	WIKINYM_CHECKED=1 $(BIN)/python -m pip wheel --quiet --no-deps --wheel-dir "$$folder" "git+file://$(CURDIR)"; \
	$(PYTHON) -m venv --without-pip "$$folder/venv"; \
	$(BIN)/python -m pip --python "$$folder/venv/bin/python" install --quiet --no-compile \
		--constraint constraints.txt "$$folder"/*.whl; \
	cd "$$folder"; venv/bin/wikinym demo

# Builds the samples into build/kb, unless they are there already, and prints every accuracy figure.
accuracy: $(VENV)/compiled $(VENV)/development
	$(BIN)/python benchmarks/accuracy.py

# Times wikinym beside its peers, which get environments of their own in build/peers.
bench: $(VENV)/compiled $(VENV)/development
	$(BIN)/python benchmarks/speed.py $(OPTIONS)

clean:
	rm -rf $(VENV) build dist src/*.egg-info
	find src \( -name '*.so' -o -name '*.pyd' \) -delete

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(PIP) --upgrade pip setuptools Cython
	@echo "Compiling wikinym. This takes a minute or two, once."
	$(PIP) --no-build-isolation --editable .
	touch $@ $(VENV)/compiled

$(VENV)/compiled: setup.py $(COMPILED) | $(VENV)/installed
	[ $@ -nt $(firstword $(shell ls -t $^)) ] || $(BIN)/python setup.py --quiet build_ext --inplace
	touch $@

$(VENV)/development: $(VENV)/installed
	$(PIP) --no-compile --group dev $(EXTRAS)
	touch $@
