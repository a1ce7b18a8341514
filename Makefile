SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c

GPUNB := go run ./cmd/gpunb
# Flags for "gpunb setup", such as --headless.
SETUP ?=
# Arguments of "go test".
TEST ?= ./...

.PHONY: notebooks lab setup test

lab:
	$(GPUNB) lab

# Needs a GPU. Replaces the outputs and recordings of the shipped notebooks.
notebooks:
	$(GPUNB) record notebooks/0*.ipynb

setup:
	$(GPUNB) setup $(SETUP)

# On a GPU host the tests are built for the GPU. Only -v lists skipped tests with
# their reasons; the filter drops what it says of the tests that pass.
test: setup
	flags=$$($(GPUNB) doctor --flags); eval "$$flags"; \
	go test -count=1 -timeout=14m -v $(TEST) | awk -f .ci/summary.awk
