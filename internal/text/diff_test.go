package text

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "github.com/helve/helve/internal/testenv"
)

func TestGitAppliesTheDiff(t *testing.T) {
	dir := Isolate(t)
	Seed()
	pieces := rapid.SampledFrom([]string{"a\n", "b\n", "c\r\n", "\n", "x"})
	rapid.Check(t, func(rt *rapid.T) {
		lines := rapid.SliceOfN(pieces, 10, 40).Draw(rt, "lines")
		before := strings.Join(lines, "")
		for range 2 {
			at := rapid.IntRange(0, len(lines)-2).Draw(rt, "at")
			lines = slices.Replace(lines, at, at+rapid.IntRange(0, 2).Draw(rt, "removed"), rapid.SliceOfN(pieces, 0, 2).Draw(rt, "added")...)
		}
		after := strings.Join(lines, "")
		Write(t, dir, "f", before)
		diff := Diff("a/f", "b/f", []byte(before), []byte(after))
		apply := exec.Command("git", "apply", "--allow-empty", "--verbose")
		apply.Dir, apply.Stdin = dir, strings.NewReader(diff)
		if output, err := apply.CombinedOutput(); err != nil || Read(dir, "f") != after || strings.Contains(string(output), "offset") {
			rt.Fatalf("%v: %s\n%s", err, output, diff)
		}
	})
}

func TestAChangeAmongEqualLinesKeepsItsContext(t *testing.T) {
	rest := strings.Repeat("a\n", 7)
	diff := Diff("a/f", "b/f", []byte("a\nb\na\n"+rest), []byte("a\nb\nb\n"+rest))
	Equal(t, strings.HasSuffix(diff, "\n a\n a\n a\n"), true)
}
