export CGO_ENABLED = 0
.DELETE_ON_ERROR:

.PHONY: build test test-go test-web lint bench bench-web bench-gpu install dist

PACKAGES = web/node_modules/.package-lock.json
# One run of the bundler writes all pages, so one of them stands for the rest.
BUNDLE = web/dist/profile.js
CHROMIUM ?= $(shell command -v chromium || command -v chromium-browser)

# Builds ./blazar, with its web pages.
build: $(BUNDLE)
	go build -o blazar ./cmd/blazar

$(PACKAGES): web/package-lock.json
	@command -v npm >/dev/null || { echo "The web pages need Node.js 20 or later, with npm. 'go install ./cmd/blazar' builds all else."; exit 1; }
	cd web && npm ci --ignore-scripts

$(BUNDLE): $(PACKAGES) web/build.mjs web/tsconfig.json $(shell find web/src)
	cd web && npm run --silent build

test: test-go test-web

# Runs the Go tests, then the tests of generated code again for NEON under qemu-user, which needs a static binary.
test-go:
	go test ./...
ifeq ($(shell go env GOHOSTARCH),arm64)
	@echo "The arm64 tests ran natively."
else ifeq ($(shell command -v qemu-aarch64),)
	@echo "Skipping the arm64 tests: qemu-aarch64 is not installed (it is in the package qemu-user)."
else
	GOARCH=arm64 go vet ./internal/device/gpu/...
	GOARCH=arm64 go test -short -tags nogpu -exec qemu-aarch64 ./internal/device/cpu ./internal/device/cpu/arm64 ./internal/device/cpu/exec ./internal/quasar/region
endif

# Drives the pages of ./blazar in a browser.
test-web: build
ifeq ($(CHROMIUM),)
	@echo "Skipping the browser tests: install chromium, or set CHROMIUM to the path of Chrome."
else
	cd web && CHROMIUM="$(CHROMIUM)" npm test
endif

# The Go linter has its own module file, which keeps its dependencies out of Blazar's.
lint: $(PACKAGES)
	cd web && npm run --silent lint
	go tool -modfile=tools/go.mod golangci-lint run

# Times the programs in bench/programs against their C peers. Needs gcc and FFTW.
bench:
	go run ./bench

# Times the way from a slider to its pixels, in a browser.
bench-web: build
	cd web && CHROMIUM="$(CHROMIUM)" npx playwright test --config playwright.bench.ts

# Checks Blazar on an NVIDIA GPU, and times it beside CuPy and PyTorch. See docs/gpu.md.
bench-gpu:
	python3 bench/gpu/run.py

# Puts blazar in GOBIN, by default ~/go/bin.
install: $(BUNDLE)
	go install ./cmd/blazar

# Writes the release archives and their checksums to build/dist. TARGETS=linux-amd64 writes only that one.
dist: $(BUNDLE)
	rm -rf build/dist
	go run ./packaging $(TARGETS)
