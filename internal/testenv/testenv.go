// Package testenv gives a test a world of its own, so that it never reads a user's files or spends a user's key.
package testenv

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Isolate empties the environment but for PATH and a new home folder, and returns an empty workspace beside that.
func Isolate(t testing.TB) (workspace string) {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); !slices.Contains([]string{"PATH", "TMPDIR", ""}, name) {
			t.Setenv(name, "") // restores it afterwards
			Must(t, os.Unsetenv(name))
		}
	}
	for _, name := range []string{"home", "work"} {
		Must(t, os.Mkdir(filepath.Join(base, name), 0o755))
	}
	t.Setenv("HOME", filepath.Join(base, "home"))
	return filepath.Join(base, "work")
}

// Write creates files below dir, from pairs of a name and its content.
func Write(t testing.TB, dir string, pairs ...string) {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		path := filepath.Join(dir, pair[0])
		Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		Must(t, os.WriteFile(path, []byte(pair[1]), 0o644))
	}
}

// Read returns a file's content, or "(missing)".
func Read(names ...string) string {
	data, err := os.ReadFile(filepath.Join(names...))
	if err != nil {
		return "(missing)"
	}
	return string(data)
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal fails the test unless the values are the same.
func Equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

// Contains fails the test unless the text holds every part, and none of those that start with "!".
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if wanted, negated := strings.CutPrefix(part, "!"); strings.Contains(text, wanted) == negated {
			t.Errorf("want %q in:\n%.2000s", part, text)
		}
	}
}

// Seed makes property tests repeatable, unless -rapid.seed chooses otherwise.
func Seed() {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("7391")
	}
	_ = flag.Set("rapid.nofailfile", "true")
}
