version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - exhaustive
    - ginkgolinter
    - gocognit
    - gocritic
    - lll
    - misspell
    - nakedret
    - nestif
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wrapcheck
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    ginkgolinter:
      forbid-focus-container: true
    gocognit:
      # About three loops with a decision each: what a reader can hold in mind.
      min-complexity: 20
    gocritic:
      # initClause refuses a side effect in the header of an if or a switch.
      enabled-checks: [initClause, nestingReduce, commentedOutCode]
    lll:
      line-length: 120
    nakedret:
      max-func-lines: 0
    nestif:
      min-complexity: 5
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
        - name: dot-imports
          arguments:
            - allowedPackages: [github.com/onsi/ginkgo/v2, github.com/onsi/gomega]
        - name: early-return
        - name: file-length-limit
          arguments: [{max: 400, skipComments: true, skipBlankLines: true}]
        - name: function-result-limit
          arguments: [3]
    staticcheck:
      dot-import-whitelist: [github.com/onsi/ginkgo/v2, github.com/onsi/gomega]
    wrapcheck:
      # Our own functions say what they were doing, so their callers add only what they alone know.
      ignore-package-globs: [github.com/flotilla/flotilla/*]
      # It only picks one of our errors.
      extra-ignore-sigs: ['cmp.Or[']
  exclusions:
    presets: [std-error-handling]
    rules:
      # Neither a controller-gen marker nor a link can be wrapped.
      - linters: [lll]
        source: '^\s*// (\+|.*https://)'
      # Gomega reports the line that failed.
      - linters: [wrapcheck]
        path: _test\.go$

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/flotilla/flotilla]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
