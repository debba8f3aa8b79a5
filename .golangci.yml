version: "2"

run:
  tests: true

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable: [depguard, errorlint, gocritic, revive, unconvert, unparam]
  settings:
    # Imports point one way. Tests may cross these lines, to run a front end on a real device.
    depguard:
      rules:
        front-ends:
          files: ["**/internal/quasar/**", "**/internal/lsp/**", "!$test"]
          deny:
            - pkg: github.com/blazar-lang/blazar/internal/device/
              desc: a front end knows no particular device; blazar.go wires them together
        not-front-ends:
          files: ["**/internal/**", "!**/internal/quasar/**", "!**/internal/lsp/**", "!**/internal/debug/**", "!$test"]
          deny:
            - pkg: github.com/blazar-lang/blazar/internal/quasar
              desc: nothing else under internal knows a front end
        networks:
          files: ["**/internal/nnet3/**", "!$test"]
          deny:
            - pkg: github.com/blazar-lang/blazar/internal/device/
              desc: a front end knows no particular device; the root package wires them together
        not-networks:
          files: ["**/internal/**", "!**/internal/nnet3/**", "!$test"]
          deny:
            - pkg: github.com/blazar-lang/blazar/internal/nnet3
              desc: front ends never import each other; the root package wires them together
        ide:
          files: ["**/internal/ide/**", "!$test"]
          deny:
            - pkg: github.com/blazar-lang/blazar/internal/debug
              desc: programs run in a child process, never in the IDE's own
        markov-logic:
          files: ["**/internal/mln/**", "!$test"]
          deny:
            - pkg: github.com/blazar-lang/blazar/internal/device/
              desc: a front end knows no particular device
        not-markov-logic:
          files: ["**/internal/**", "!**/internal/mln/**", "!$test"]
          deny:
            - pkg: github.com/blazar-lang/blazar/internal/mln
              desc: nothing else under internal knows a front end; mln.go in the root package wires it to Quasar
        devices:
          files: ["**/internal/device/**", "!$test"]
          deny:
            - pkg: github.com/blazar-lang/blazar/internal/compiler
              desc: the compiler drives a device, never the reverse
        target-neutral:
          files: ["**/internal/compiler/**", "**/internal/opt/**", "**/internal/linalg/**", "!$test"]
          deny:
            - pkg: github.com/blazar-lang/blazar/internal/device/
              desc: the compiler and its passes know no particular device
        figures:
          files: ["**/internal/figure/*.go"]
          deny:
            - pkg: github.com/blazar-lang/blazar/internal/server
              desc: figures are data; figure/live serves them
        foundations:
          files: ["**/internal/array/**", "**/internal/source/**", "**/internal/figure/**", "**/internal/ir/*.go", "**/internal/kernel/**", "!$test"]
          deny:
            - pkg: github.com/blazar-lang/blazar/internal/compiler
              desc: the compiler is built on this package
            - pkg: github.com/blazar-lang/blazar/internal/device
              desc: devices are built on this package
            - pkg: github.com/blazar-lang/blazar/internal/opt
              desc: the passes are built on this package
