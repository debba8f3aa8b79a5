export CGO_ENABLED = 0

.PHONY: build test lint bench bench-gpu install

# Builds ./blazar.
build:
	go build -o blazar ./cmd/blazar

# Runs every test, then the tests of generated code again for NEON under qemu-user, which needs a static binary.
test:
	go test ./...
ifeq ($(shell go env GOHOSTARCH),arm64)
	@echo "The arm64 tests ran natively."
else ifeq ($(shell command -v qemu-aarch64),)
	@echo "Skipping the arm64 tests: qemu-aarch64 is not installed (it is in the package qemu-user)."
else
	GOARCH=arm64 go vet ./internal/device/gpu/...
	GOARCH=arm64 go test -short -tags nogpu -exec qemu-aarch64 ./internal/device/cpu ./internal/device/cpu/arm64 ./internal/device/cpu/exec ./internal/quasar/region
endif

# The linter has its own module file, which keeps its dependencies out of Blazar's.
lint:
	go tool -modfile=tools/go.mod golangci-lint run

# Times the programs in bench/programs against their C peers. Needs gcc and FFTW.
bench:
	go run ./bench

# Checks Blazar on an NVIDIA GPU, and times it beside CuPy and PyTorch. See docs/gpu.md.
bench-gpu:
	python3 bench/gpu/run.py

# Puts blazar in GOBIN, by default ~/go/bin.
install:
	go install ./cmd/blazar
