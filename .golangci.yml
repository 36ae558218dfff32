version: "2"

run:
  # .ci/run lints the headless tag in a second pass, since it excludes files.
  build-tags: [ci]
  tests: true

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - copyloopvar
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - makezero
    - misspell
    - nilnesserr
    - nolintlint
    - reassign
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    errorlint:
      errorf: false # %v is how an error is quoted without being wrapped
    govet:
      enable: [nilness, unusedwrite]
    nolintlint:
      require-explanation: true
      require-specific: true
      allow-unused: true # a directive may be for another system's build
  exclusions:
    paths: [node_modules]
    rules:
      - linters: [errcheck]
        text: 'Error return value of `[^`]*\.(Close|Fprint|Fprintf|Fprintln)` is not checked'

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]
