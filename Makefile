SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c

GPUNB := go run ./cmd/gpunb
# Flags for "gpunb setup", such as --headless.
SETUP ?=
# Arguments of "go test".
TEST ?= ./...

.PHONY: lab setup test

lab:
	$(GPUNB) lab

setup:
	$(GPUNB) setup $(SETUP)

# On a GPU host the tests are built for the GPU. Only -v lists skipped tests with
# their reasons; the filter drops what it says of the tests that pass.
test: setup
	flags=$$($(GPUNB) doctor --flags); eval "$$flags"; \
	go test -count=1 -timeout=14m -v $(TEST) | awk -f .ci/summary.awk
