version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      # A table printed to a terminal or a buffer has nobody to report a failed write to.
      - linters: [errcheck]
        text: fmt\.Fprint
      # cgo turns a call that checks a pointer into code with "0 == 0" in it.
      - linters: [gocritic]
        path: internal/device/cuda/gaps\.go
        text: dupSubExpr
formatters:
  enable: [gofmt]
