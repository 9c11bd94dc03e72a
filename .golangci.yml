version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - lll
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    errcheck:
      exclude-functions: # closing what was only read, or is being given up
        - (*os.File).Close
        - (io.ReadCloser).Close
        - (io/fs.File).Close
        - (net.Conn).Close
        - (net.Listener).Close
        - (*net/http.Server).Close
    lll:
      line-length: 120
      tab-width: 4
    misspell:
      ignore-rules: [cancelled, cancelling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
