PYTHON ?= python

# Builds the samples into build/kb, unless they are there already, and prints every accuracy figure.
.PHONY: accuracy
accuracy:
	$(PYTHON) benchmarks/accuracy.py
