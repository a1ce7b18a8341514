SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c

# The command must start without a GPU, whatever tags GOFLAGS holds.
GPUNB := go run -tags= ./cmd/gpunb
# Flags for "gpunb setup", such as --headless.
SETUP ?=
# Arguments of "go test".
TEST ?= ./...
# mawk otherwise holds its input back, so that a long run shows nothing.
AWK = awk $(if $(findstring mawk,$(shell awk -W version 2>&1 </dev/null)),-W interactive)

VERSION ?= $(shell git describe --tags --always --dirty)
ARCHES ?= amd64 arm64
DIST ?= dist
DIST_FLAGS ?= -trimpath -ldflags=-s

.PHONY: lab setup test notebooks dist

lab:
	$(GPUNB) lab

# Needs a GPU. Replaces the outputs and recordings of the shipped notebooks.
notebooks:
	$(GPUNB) record notebooks/0*.ipynb

setup:
	$(GPUNB) setup $(SETUP)

# On a GPU host the tests are built for the GPU, and packages take turns on it. Only -v lists skipped tests with
# their reasons; the filter drops what it says of the tests that pass.
test: setup
	flags=$$($(GPUNB) doctor --flags); eval "$$flags"; \
	go test $${flags:+-p=1} -count=1 -timeout=14m -v $(TEST) | $(AWK) -f .ci/summary.awk

# An archive for each architecture: the command, and the source for programs to import.
dist:
	for arch in $(ARCHES); do \
		name=gpunb-$(VERSION)-linux-$$arch; \
		rm -rf "$(DIST)/$$name"; mkdir -p "$(DIST)/$$name"; \
		git ls-files -z | tar -c --null -T - | tar -x -C "$(DIST)/$$name"; \
		CGO_ENABLED=0 GOOS=linux GOARCH=$$arch go build $(DIST_FLAGS) -o "$(DIST)/$$name/bin/gpunb" ./cmd/gpunb; \
		tar -cz --owner=0 --group=0 -f "$(DIST)/$$name.tar.gz" -C "$(DIST)" "$$name"; \
		rm -rf "$(DIST)/$$name"; \
	done
