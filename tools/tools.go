// Package tools gives helve's built-in tools to a program of your own: bash,
// read_file, write_file, edit_file, glob, grep and job.
//
// They keep their path checks, their blocklist and their sandbox. Commands have
// no network, and do not run where no sandbox works. Questions, rules and undo
// belong to the command line; package cli brings those.
package tools

import (
	"log/slog"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/builtin"
	"github.com/helve/helve/internal/config"
	"github.com/helve/helve/internal/sandbox"
	"github.com/helve/helve/internal/shell"
	"github.com/helve/helve/internal/workspace"
)

// Open returns the tools for the workspace dir, and a function that ends every
// process that they started. A sandbox that enforces less than usual says so through [slog].
func Open(dir string) (tools []helve.Tool, stop func(), err error) {
	keyNames := config.KeyNames(nil)
	w, err := workspace.Open(dir, workspace.Options{KeyNames: keyNames})
	if err != nil {
		return nil, nil, err
	}
	box := sandbox.New(w, "auto", shell.Environment(keyNames, nil), func(notice string) { slog.Warn("helve: " + notice) })
	return builtin.Tools(w, shell.New(box, nil)), box.Close, nil
}
