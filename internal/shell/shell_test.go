package shell

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/helve/helve/internal/sandbox"
	. "github.com/helve/helve/internal/testenv"
	"github.com/helve/helve/internal/text"
	"github.com/helve/helve/internal/workspace"
)

func TestCleaning(t *testing.T) {
	for raw, want := range map[string]string{
		"1%\r50%\r100%\r\n":                 "100%\n",
		"\x1b[31mred\x1b[0m\x1b]0;t\a 中\tx": "red 中\tx",
		"a\x1b[2K\x1b[1Gb":                  "b",
		"ab\bc\x00\xd6\xd0":                 "ac\ufffd",
		"key=secret-key\n":                  "key=[model key]\n",
		strings.Repeat("9%\r", 1e5) + "end": "end",
	} {
		c := cleaner{secrets: []string{"secret-key"}}
		got := ""
		for i := range len(raw) {
			got += c.write([]byte{raw[i]})
		}
		Equal(t, got+c.flush(), want)
	}
}

func FuzzCleaner(f *testing.F) {
	f.Add([]byte("a\x1b[1m\xe4\xb8\xad\r\x9b\n\x1b]x"), 3)
	f.Fuzz(func(t *testing.T, raw []byte, cut int) {
		cut = min(max(cut, 0), len(raw))
		var whole, split cleaner
		got := split.write(raw[:cut]) + split.write(raw[cut:]) + split.flush()
		if !utf8.ValidString(got) || strings.ContainsFunc(got, isControl) || len(raw) < maxPending && got != whole.write(raw)+whole.flush() {
			t.Fatalf("%q became %q", raw, got)
		}
	})
}

func newShell(t *testing.T) (run func(source string, timeout time.Duration) string, w *workspace.Workspace) {
	w, err := workspace.Open(Isolate(t), workspace.Options{})
	Must(t, err)
	box := sandbox.New(w, "off", Environment(nil, nil), func(string) {})
	t.Cleanup(box.Close)
	sh := New(box, nil)
	return func(source string, timeout time.Duration) string {
		result, err := sh.Run(sandbox.WithPolicy(t.Context(), sandbox.Policy{Unconfined: true}), Bash(source), timeout)
		return result.WithError(err).Text
	}, w
}

func TestEndings(t *testing.T) {
	run, _ := newShell(t)
	for source, want := range map[string]string{
		"cat":                        "(no output)",
		"echo a; echo b >&2; exit 3": "a\nb\n(exit code 3)",
		"kill -9 $$":                 "(no output)\n(killed by signal SIGKILL)",
		"sleep 30 & echo up":         "up",
		"cat; echo -n " + long + "|wc -c | tr -d ' '": "300000",
	} {
		Equal(t, run(source, time.Minute), want)
	}
	Equal(t, run("trap '' TERM; echo so far; sleep 30", time.Second),
		"Error: Timeout (1s)\nso far\n[If it needs longer, call bash with a larger timeout, or with background.]")
}

var long = strings.Repeat("x", 300_000)

func TestLongOutputKeepsItsEndsAndGoesToAFile(t *testing.T) {
	run, w := newShell(t)
	result := run("seq 200000", time.Minute)
	Equal(t, len(result) <= text.MaxResult && strings.HasPrefix(result, "1\n2\n") && strings.HasSuffix(result, "\n200000"), true)
	_, name, _ := strings.Cut(result, "all of it is in ")
	name, _, _ = strings.Cut(name, ")")
	place, err := w.ForReading(name)
	Must(t, err)
	Equal(t, strings.Count(Read(place.Path), "\n"), 200000)
}
