version: 2
project_name: tokbeat
dist: .dist
before:
  hooks:
    - bash .ci/extras
builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: -s -w -X tokbeat/ui/cli.release={{ .Version }}
archives:
  - format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - docs/*.md
      - docs/*.json
      - docs/picture/*.gif
      - src: .extras/*
        strip_parent: true
nfpms:
  - formats: [deb]
    description: A terminal instrument for LLM token streams
    maintainer: The tokbeat authors
    license: MIT
    section: utils
    contents:
      - { src: LICENSE, dst: /usr/share/doc/tokbeat/copyright }
      - { src: .extras/NOTICES.txt, dst: /usr/share/doc/tokbeat/NOTICES.txt }
      - { src: docs/*.md, dst: /usr/share/doc/tokbeat/ }
      - { src: .extras/tokbeat.bash, dst: /usr/share/bash-completion/completions/tokbeat }
      - { src: .extras/tokbeat.zsh, dst: /usr/share/zsh/vendor-completions/_tokbeat }
      - { src: .extras/tokbeat.fish, dst: /usr/share/fish/vendor_completions.d/tokbeat.fish }
snapshot:
  version_template: "{{ .Version }}-snapshot.{{ .ShortCommit }}"
changelog:
  disable: true
release:
  disable: true
