# Every target sets up what it needs, in .venv. The machine needs only Python 3.11+, make and a C compiler.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt
COMPILED := $(shell grep -rl --include='*.py' '^. cython:' src) $(shell find src -name '*.pxd')
# Read from pyproject.toml, since asking pip for `.[all]` would compile the package again.
EXTRAS = $(shell $(PYTHON) -c "import shlex, tomllib; \
	extras = tomllib.load(open('pyproject.toml', 'rb'))['project']['optional-dependencies']; \
	print(shlex.join(need for name in extras if name != 'all' for need in extras[name]))")

# The tests start hundreds of processes, so bytecode is kept whatever the environment says.
export PYTHONDONTWRITEBYTECODE =
# They run under the limit on open files that macOS has, which they cannot raise. Only the last release needs more.
RELEASE_TESTS := tests/building/test_released.py
PYTEST := ulimit -n 256; $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder
# The tests that drive the compiled modules hardest for their time. Of those that train, test_decisions.py does it all.
SANITIZED_TESTS = tests/text tests/wikitext tests/linking tests/corpus/test_readings.py \
	tests/formats/test_formats.py tests/kb/test_untrusted_files.py tests/sources/test_sql.py \
	--ignore tests/linking/test_tagger.py --ignore tests/linking/test_ranker.py

.PHONY: demo test sanitize lint check-install accuracy gate bench clean checked-tree sanitized-tree released

demo: $(VENV)/installed $(VENV)/compiled
	$(BIN)/wikinym demo

# The tests run on a second build, in which a wrong index raises an error.
test: checked-tree $(VENV)/development
	export PYTHONPATH=$(CURDIR)/build/checked/tree; \
	$(if $(TESTS),true,$(BIN)/python -m pytest $(RELEASE_TESTS) >build/release-tests.log 2>&1) & \
	($(PYTEST) --ignore $(RELEASE_TESTS) $(TESTS)); others=$$?; wait $$!; release=$$?; \
	$(if $(TESTS),true,cat build/release-tests.log); [ $$others = 0 ] && [ $$release = 0 ]

# Bounds checks do not see raw pointers, but AddressSanitizer does. This needs Linux and GCC. Python was not built with
# it, so it is preloaded, and the C++ library too, or the sanitizer would stop at DuckDB's first exception.
sanitize: sanitized-tree $(VENV)/development
	export PYTHONPATH=$(CURDIR)/build/sanitized/tree PYTHONMALLOC=malloc WIKINYM_BUILD=sanitized \
		ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:malloc_context_size=0:quarantine_size_mb=16 \
		LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) $$($(CC) -print-file-name=libstdc++.so.6)"; \
	$(PYTEST) --capture sys $(or $(TESTS),$(SANITIZED_TESTS))

# The package with the modules of that build.
checked-tree sanitized-tree: %-tree: $(VENV)/compiled
	rm -rf build/$*/tree
	WIKINYM_BUILD=$* $(BIN)/python setup.py --quiet build_ext --build-lib build/$*/modules
	WIKINYM_BUILD=$* $(BIN)/python setup.py --quiet build_py --build-lib build/$*/tree
	cp -R build/$*/modules/. build/$*/tree

# Compiles the last release ahead of the tests that open its knowledge bases. They would else do it themselves.
released: $(VENV)/development
	$(BIN)/python tests/released.py

lint: $(VENV)/development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Builds a wheel from the files that git knows, and runs the demo from it, far from the checkout. The copy keeps the
# times of the files, so nothing is compiled again.
check-install: $(VENV)/compiled
	set -e; folder=$$(mktemp -d); trap 'rm -rf "$$folder"' EXIT; mkdir "$$folder/source"; \
	{ git ls-files; find build/fast -name '*.c' -o -name '*.so'; } | tar -cf - -T - | tar -xf - -C "$$folder/source"; \
	$(BIN)/python -m pip wheel --quiet --no-deps --no-build-isolation --check-build-dependencies \
		--wheel-dir "$$folder" "$$folder/source"; \
	$(PYTHON) -m venv --without-pip "$$folder/venv"; \
	$(BIN)/python -m pip --python "$$folder/venv/bin/python" install --quiet --no-compile \
		--constraint constraints.txt "$$folder"/*.whl; \
	cd "$$folder"; venv/bin/wikinym demo

# Builds the samples into build/kb, unless they are there already, and prints every accuracy figure.
accuracy: $(VENV)/compiled $(VENV)/development
	$(BIN)/python benchmarks/accuracy.py

# Builds the English sample, and fails if its NER or linking has fallen by a point.
gate: $(VENV)/compiled $(VENV)/development
	$(BIN)/python benchmarks/gate.py

# Times wikinym beside its peers, which get environments of their own in build/peers.
bench: $(VENV)/compiled $(VENV)/development
	$(BIN)/python benchmarks/speed.py $(OPTIONS)

clean:
	rm -rf $(VENV) build dist src/*.egg-info
	find src \( -name '*.so' -o -name '*.pyd' \) -delete

$(VENV)/tools: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(PIP) --upgrade pip setuptools Cython
	touch $@

$(VENV)/compiled: setup.py $(COMPILED) $(VENV)/tools
	@echo "Compiling wikinym. The first time, this takes a minute or two."
	$(BIN)/python setup.py --quiet build_ext --inplace
	touch $@

$(VENV)/installed: $(VENV)/tools | $(VENV)/compiled
	$(PIP) --no-build-isolation --editable .
	touch $@

$(VENV)/development: $(VENV)/installed
	$(PIP) --group dev $(EXTRAS)
	touch $@
