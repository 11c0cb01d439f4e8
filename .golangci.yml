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
    # The import graph of docs/architecture.md. Of this module, a package may import only what its rule allows.
    depguard:
      rules:
        model:
          list-mode: lax
          files: ["**/app/model/**", "!$test"]
          deny: &module
            - { pkg: github.com/testlore/testlore/, desc: "docs/architecture.md gives the import graph" }
        history:
          list-mode: lax
          files: ["**/app/history/**", "!$test"]
          deny: *module
          allow:
            - github.com/testlore/testlore/app/codeowners
            - github.com/testlore/testlore/app/history
            - github.com/testlore/testlore/app/model
        table:
          list-mode: lax
          files: ["**/app/table/**", "!$test"]
          deny: *module
          allow:
            - github.com/testlore/testlore/app/model
        codeowners:
          list-mode: lax
          files: ["**/app/codeowners/**", "!$test"]
          deny: *module
        errortext:
          list-mode: lax
          files: ["**/app/errortext/**", "!$test"]
          deny: *module
        query:
          list-mode: lax
          files: ["**/app/query/**", "!$test"]
          deny: *module
          allow:
            - github.com/testlore/testlore/app/errortext
            - github.com/testlore/testlore/app/history
            - github.com/testlore/testlore/app/table
            - github.com/testlore/testlore/app/model
        triage:
          list-mode: lax
          files: ["**/app/triage/**", "!$test"]
          deny: *module
          allow:
            - github.com/testlore/testlore/app/history
            - github.com/testlore/testlore/app/table
            - github.com/testlore/testlore/app/query
            - github.com/testlore/testlore/app/triage
            - github.com/testlore/testlore/app/model
        ui:
          list-mode: lax
          files: ["**/app/ui/**", "!$test"]
          deny: *module
          allow:
            - github.com/testlore/testlore/app/
        redact:
          list-mode: lax
          files: ["**/gen/redact/**", "!$test"]
          deny: *module
        testname:
          list-mode: lax
          files: ["**/gen/testname/**", "!$test"]
          deny: *module
          allow:
            - github.com/testlore/testlore/app/model
        format1:
          list-mode: lax
          files: ["**/gen/format1/**", "!$test"]
          deny: *module
          allow:
            - github.com/testlore/testlore/app/model
        archive:
          list-mode: lax
          files: ["**/gen/archive/**", "!$test"]
          deny: *module
          allow:
            - github.com/testlore/testlore/gen/internal/spool
            - github.com/testlore/testlore/gen/archive
            - github.com/testlore/testlore/gen/redact
            - github.com/testlore/testlore/gen/format1
            - github.com/testlore/testlore/app/model
        assemble:
          list-mode: lax
          files: ["**/gen/assemble/**", "!$test"]
          deny: *module
          allow:
            - github.com/testlore/testlore/gen/archive
            - github.com/testlore/testlore/app/model
        ingest:
          list-mode: lax
          files: ["**/gen/ingest/**", "!$test"]
          deny: *module
          allow:
            - github.com/testlore/testlore/app/codeowners
            - github.com/testlore/testlore/gen/internal/spool
            - github.com/testlore/testlore/gen/archive
            - github.com/testlore/testlore/gen/assemble
            - github.com/testlore/testlore/gen/ingest/testpath
            - github.com/testlore/testlore/gen/redact
            - github.com/testlore/testlore/gen/testname
            - github.com/testlore/testlore/app/history
            - github.com/testlore/testlore/app/model
        store:
          list-mode: lax
          files: ["**/gen/store/**", "!$test"]
          deny: *module
        seal:
          list-mode: lax
          files: ["**/gen/seal/**", "!$test"]
          deny: *module
          allow:
            - github.com/testlore/testlore/gen/store
            - github.com/testlore/testlore/app/history
        repo:
          list-mode: lax
          files: ["**/gen/repo/**", "!$test"]
          deny: *module
          allow:
            - github.com/testlore/testlore/app/codeowners
            - github.com/testlore/testlore/gen/internal/spool
            - github.com/testlore/testlore/gen/archive
            - github.com/testlore/testlore/gen/seal
            - github.com/testlore/testlore/app/table
            - github.com/testlore/testlore/gen/assemble
            - github.com/testlore/testlore/gen/store
            - github.com/testlore/testlore/gen/format1
            - github.com/testlore/testlore/gen/testname
            - github.com/testlore/testlore/app/history
            - github.com/testlore/testlore/app/model
        viewer:
          list-mode: lax
          files: ["**/gen/viewer/**", "!$test"]
          deny: *module
          allow:
            - github.com/testlore/testlore/static
            - github.com/testlore/testlore/app/model
        publish:
          list-mode: lax
          files: ["**/gen/publish/**", "!$test"]
          deny: *module
          allow:
            - github.com/testlore/testlore/gen/seal
            - github.com/testlore/testlore/gen/repo
            - github.com/testlore/testlore/gen/store
            - github.com/testlore/testlore/gen/viewer
            - github.com/testlore/testlore/app/
        export:
          list-mode: lax
          files: ["**/gen/export/**", "!$test"]
          deny: *module
          allow:
            - github.com/testlore/testlore/gen/seal
            - github.com/testlore/testlore/gen/archive
            - github.com/testlore/testlore/gen/publish
            - github.com/testlore/testlore/gen/repo
            - github.com/testlore/testlore/gen/store
            - github.com/testlore/testlore/gen/viewer
            - github.com/testlore/testlore/app/
        sample:
          list-mode: lax
          files: ["**/gen/sample/**", "!$test"]
          deny: *module
          allow:
            - github.com/testlore/testlore/gen/archive
            - github.com/testlore/testlore/app/model
        post:
          list-mode: lax
          files: ["**/gen/post/**", "!$test"]
          deny: *module
        split:
          list-mode: lax
          files: ["**/gen/split/**", "!$test"]
          deny: *module
          allow:
            - github.com/testlore/testlore/app/
        go-app:
          files: ["!**/app/ui/**", "!**/wasm/**"]
          deny:
            - { pkg: github.com/maxence-charriere/go-app, desc: numbers do not depend on how they are shown }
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
