version: 2

before:
  hooks:
    - sh -c 'mkdir -p completions && for s in bash zsh fish; do go run ./cmd/helve completion $s > completions/helve.$s; done'

builds:
  - main: ./cmd/helve
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/helve/helve/cli.version={{ .Version }}"]
    goos: [linux, darwin]
    goarch: [amd64, arm64]

archives:
  - wrap_in_directory: true
    files: [LICENSE, README*.md, .env.example, docs/*, completions/*]

checksum:
  name_template: checksums.txt
