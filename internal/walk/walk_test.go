package walk

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "github.com/helve/helve/internal/testenv"
)

func TestIgnoresAsGitDoes(t *testing.T) {
	dir := Isolate(t)
	git := func(args ...string) ([]byte, error) {
		return exec.Command("git", append([]string{"-C", dir}, args...)...).Output()
	}
	if _, err := git("init"); err != nil {
		t.Skip("needs git")
	}
	for _, folder := range []string{"", "a/", "a/b/", "b/", "b/a/c/"} {
		for _, name := range []string{"x.go", "y.log", "c1", "{z}", "#h", "s "} {
			Write(t, dir, folder+name, "")
		}
	}
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{
		"*", "!*/", "*.log", "!y.log", "!*.go", "a", "a/", "/a", "!a", "a/b", "a/*", "a/**", "!a/b/", "**/c", "b/**/x.go", "c?", "c[[:digit:]]",
		"c1/", "{z}", "#h", `\#h`, `s\ `, "x.go  ", "/*", "!/b", "*.log\r", "[!x].*", "**", "!",
	}), 0, 4)
	Seed()
	rapid.Check(t, func(rt *rapid.T) {
		Write(t, dir, ".gitignore", strings.Join(lines.Draw(rt, "top"), "\n")+"\n", "a/.gitignore", strings.Join(lines.Draw(rt, "nested"), "\n")+"\n")
		listed, err := git("ls-files", "-z", "--others", "--exclude-standard")
		Must(t, err)
		want := strings.FieldsFunc(string(listed), func(r rune) bool { return r == 0 })
		root, err := os.Open(dir)
		Must(t, err)
		defer root.Close()
		var got []string
		Must(t, Walk(root, dir, dir, func(e Entry) error {
			if !e.Ignored && !e.Type.IsDir() {
				got = append(got, e.Path[len(dir)+1:])
			}
			return nil
		}))
		if slices.Sort(got); !slices.Equal(got, want) {
			rt.Fatalf("got  %q\nwant %q", got, want)
		}
	})
}
