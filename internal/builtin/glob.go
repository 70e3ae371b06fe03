package builtin

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/search"
)

type globInput struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path,omitempty" jsonschema:"Folder to search"`
}

// split moves the folders of a pattern that starts outside the path into the path, where they are checked.
func (in globInput) split() (path, pattern string) {
	path, pattern = cmp.Or(in.Path, "."), strings.TrimPrefix(in.Pattern, "./")
	base, rest := doublestar.SplitPattern(pattern)
	if strings.HasPrefix(pattern, "/") || strings.HasPrefix(pattern, "~/") {
		return base, rest
	}
	if strings.Contains("/"+base+"/", "/../") {
		return path + "/" + base, rest
	}
	return path, pattern
}

func globEffects(in globInput) helve.Effects {
	path, _ := in.split()
	return reads(path)
}

func (k kit) glob(ctx context.Context, in globInput) (string, error) {
	path, pattern := in.split()
	start, err := k.existing(path)
	if err != nil {
		return "", err
	}
	if pattern == "" {
		return "", errors.New("the pattern is empty; ** matches every file")
	}
	return search.Glob(ctx, k.workspace, start, pattern)
}
