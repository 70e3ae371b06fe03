package search

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "github.com/helve/helve/internal/testenv"
	"github.com/helve/helve/internal/workspace"
)

func grep(t testing.TB, dir string, q Query) string {
	w, err := workspace.Open(dir, workspace.Options{})
	Must(t, err)
	start, err := w.ForReading(".")
	Must(t, err)
	found, err := Grep(t.Context(), w, start, q)
	Must(t, err)
	return found
}

// Skipping by literals, and reading in chunks, must find just what trying every line would.
func TestGrepAgreesWithTheObviousWay(t *testing.T) {
	Seed()
	rapid.Check(t, func(t *rapid.T) {
		q := Query{IgnoreCase: rapid.Bool().Draw(t, "fold"), Context: rapid.IntRange(0, 2).Draw(t, "context"),
			Pattern: rapid.SampledFrom([]string{"ab", `^a\w+k$`, "ak|Éb", "(ab)?k", "b{2}(a|k)", "(?i:A)B", `\bab\b`, "k.*é"}).Draw(t, "pattern")}
		lines := rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune("abABk\u212aéÉ ")), 0, 6, -1), 1, 40).Draw(t, "lines")
		// The filler moves the boundary of a chunk into the lines.
		lines = append(slices.Repeat([]string{"-------"}, chunkSize/8-rapid.IntRange(0, 20).Draw(t, "gap")), lines...)
		newScanner, _ := q.scanners()
		s := newScanner()
		matches := make([]bool, len(lines))
		for i, line := range lines {
			matches[i] = line != "-------" && s.re.MatchString(line)
		}
		var want []string
		for i, line := range lines {
			if matches[i] {
				want = append(want, fmt.Sprintf("f:%d:%s", i+1, line))
			} else if slices.Contains(matches[max(i-q.Context, 0):min(i+q.Context+1, len(lines))], true) {
				want = append(want, fmt.Sprintf("f-%d-%s", i+1, line))
			}
		}
		got := s.file(t.Context(), strings.NewReader(strings.Join(lines, "\n")+"\n"), "f")
		if got = slices.DeleteFunc(got, func(line string) bool { return line == "--" }); !slices.Equal(got, want) {
			t.Fatalf("got  %q\nwant %q", got, want)
		}
	})
}

func TestGrepReadsFilesAsTheyAreSaved(t *testing.T) {
	dir := Isolate(t)
	Write(t, dir, "bom", "\xef\xbb\xbfhit\r\n", "binary", "hit\n\x00", "wide", "\xff\xfeh\x00i\x00t\x00", "sub/plain", "x\nhit")
	Equal(t, grep(t, dir, Query{Pattern: "^hit$"}), "bom:1:hit\nsub/plain:2:hit\nwide:1:hit")
	Equal(t, grep(t, dir, Query{Pattern: "hit", Glob: "pl*", FilesOnly: true}), "sub/plain")
	Write(t, dir, "long", strings.Repeat("中", 300_000)+"needle"+strings.Repeat("文", 1000))
	Equal(t, regexp.MustCompile(`^long:1:\[cut\] \.\.\.中+needle文+\.\.\. \[cut\]$`).MatchString(grep(t, dir, Query{Pattern: "needle"})), true)
}

func BenchmarkGrep(b *testing.B) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	Must(b, err)
	for _, pattern := range []string{"ErrShortWrite", `func \w+Handler\(`} {
		b.Run(pattern, func(b *testing.B) {
			for b.Loop() {
				grep(b, filepath.Join(strings.TrimSpace(string(root)), "src"), Query{Pattern: pattern})
			}
		})
	}
}
