version: "2"

run:
  timeout: 20m

linters:
  default: standard
  enable: [copyloopvar, depguard, errorlint, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    depguard:
      # Imports run one way: cmd, cli, the interfaces, app, features, then the kernel and leaves.
      rules:
        only-app-imports-features:
          files: ["!**/internal/app/**", "!**/internal/plain/**", "!**/internal/tui/**", "!**/cli/**", "!**/tools/*.go", "!**/bench/**", "!$test"]
          deny:
            - { pkg: github.com/helve/helve/internal/answer }
            - { pkg: github.com/helve/helve/internal/app }
            - { pkg: github.com/helve/helve/internal/builtin }
            - { pkg: github.com/helve/helve/internal/command }
            - { pkg: github.com/helve/helve/internal/compact }
            - { pkg: github.com/helve/helve/internal/demo }
            - { pkg: github.com/helve/helve/internal/limits }
            - { pkg: github.com/helve/helve/internal/mcp }
            - { pkg: github.com/helve/helve/internal/permission }
            - { pkg: github.com/helve/helve/internal/prompt }
            - { pkg: github.com/helve/helve/internal/report }
            - { pkg: github.com/helve/helve/internal/session }
            - { pkg: github.com/helve/helve/internal/small }
            - { pkg: github.com/helve/helve/internal/undo }
        only-cli-imports-interfaces:
          files: ["!**/cli/**"]
          deny:
            - { pkg: github.com/helve/helve/internal/plain }
            - { pkg: github.com/helve/helve/internal/tui }
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: context-as-argument
        - name: receiver-naming
        - name: unused-parameter
    staticcheck:
      # ST1005: some errors open with a capital, since models read them and their words are a contract.
      # QF1003: two branches read no better as a switch.
      checks: [all, -ST1005, -QF1003]
      dot-import-whitelist: [github.com/helve/helve/internal/testenv]
  exclusions:
    rules:
      - linters: [errcheck]
        source: '^\s*defer '

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
