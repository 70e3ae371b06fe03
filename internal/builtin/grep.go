package builtin

import (
	"cmp"
	"context"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/search"
)

type grepInput struct {
	Pattern    string `json:"pattern"`
	Path       string `json:"path,omitempty" jsonschema:"File or folder to search"`
	Glob       string `json:"glob,omitempty" jsonschema:"Only files whose names match this glob"`
	IgnoreCase bool   `json:"ignore_case,omitempty"`
	Context    int    `json:"context,omitempty" jsonschema:"Lines around each match"`
	FilesOnly  bool   `json:"files_only,omitempty"`
}

func grepEffects(in grepInput) helve.Effects { return reads(cmp.Or(in.Path, ".")) }

func (k kit) grep(ctx context.Context, in grepInput) (string, error) {
	start, err := k.existing(cmp.Or(in.Path, "."))
	if err != nil {
		return "", err
	}
	return search.Grep(ctx, k.workspace, start,
		search.Query{Pattern: in.Pattern, Glob: in.Glob, IgnoreCase: in.IgnoreCase, FilesOnly: in.FilesOnly, Context: in.Context})
}
