version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - exptostd
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - modernize
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,testing.TB" }]
        - name: early-return
        - name: error-naming
        - name: error-return
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: time-equal
        - name: unreachable-code
        - name: var-declaration
        - name: var-naming
          arguments: [[], [], [{ skip-package-name-checks: true }]]
    # Data flows one way: archive → ingest → site → store → history → query → (ui | cli).
    depguard:
      rules:
        app:
          files: ["**/app/**", "**/wasm/**", "!$test"]
          deny:
            - { pkg: github.com/testlore/testlore/gen, desc: "app runs in the browser, and gen is native only" }
        history:
          files: ["**/app/history/**", "!$test"]
          deny:
            - { pkg: github.com/testlore/testlore/app/query, desc: the model imports nothing above it }
            - { pkg: github.com/testlore/testlore/app/triage, desc: the model imports nothing above it }
        below-ui:
          files: ["**/app/history/**", "**/app/query/**", "**/app/triage/**", "!$test"]
          deny:
            - { pkg: github.com/testlore/testlore/app/ui, desc: numbers do not depend on how they are shown }
            - { pkg: github.com/maxence-charriere/go-app, desc: numbers do not depend on how they are shown }
        store:
          files: ["**/gen/store/**", "!$test"]
          deny:
            - { pkg: github.com/testlore/testlore/app, desc: a store knows nothing of its files' content }
        archive:
          files: ["**/gen/archive/**", "!$test"]
          deny:
            - { pkg: github.com/testlore/testlore/gen/ingest, desc: ingest calls the readers }
        readers:
          files: ["**/gen/archive/**", "**/gen/ingest/**", "!$test"]
          deny:
            - { pkg: github.com/testlore/testlore/gen/repo, desc: reading results does not depend on where they go }
            - { pkg: github.com/testlore/testlore/gen/store, desc: reading results does not depend on where they go }
            - { pkg: github.com/testlore/testlore/app/query, desc: reading results needs only the model }
            - { pkg: github.com/testlore/testlore/app/ui, desc: reading results needs only the model }
        below-cli:
          files: ["**/gen/archive/**", "**/gen/ingest/**", "**/gen/repo/**", "**/gen/store/**", "**/gen/viewer/**", "!$test"]
          deny:
            - { pkg: github.com/testlore/testlore/gen/cli, desc: only main imports the commands }
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/testlore/testlore]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
