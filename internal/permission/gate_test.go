package permission

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/event"
	"github.com/helve/helve/internal/sandbox"
	"github.com/helve/helve/internal/script"
	. "github.com/helve/helve/internal/testenv"
	"github.com/helve/helve/internal/workspace"
)

func rules(t testing.TB, texts ...string) []Rule {
	parsed, err := ParseRules(texts)
	Must(t, err)
	return parsed
}

func command(source string) subject {
	return subject{tool: "bash", dir: "/w", script: new(script.Parse(source, "/w"))}
}

func TestEveryPartOfACommandMustBeAllowed(t *testing.T) {
	allow := rules(t, "bash(go test *)", "Bash(tail *)")
	for source, allowed := range map[string]bool{
		"go test": true, "go test ./... 2>&1 | tail -5": true, `"go" test >/dev/null`: true,
		"go testify": false, "go test; x": false, "go test $(x)": false, "go test <(x)": false, "go test > f": false, "go test >& f": false,
		"A=1 go test": false, "PATH=.; go test": false, "export A=1; go test": false, "./go test": false, "$X test": false, "go test (": false,
	} {
		if command(source).allowedBy(allow) != allowed {
			t.Errorf("%q: allowed should be %v", source, allowed)
		}
	}
}

func TestAnyPartOfACommandCanBeDenied(t *testing.T) {
	for source, want := range map[string]bool{
		"git push": true, "a && A=1 /usr/bin/git push -f": true, "timeout 5 git push": true, "sh -c 'git push'": true, "git push (": true, "echo git push": false,
	} {
		_, denied := command(source).deniedBy(rules(t, "bash(git push *)"))
		Equal(t, denied, want)
	}
}

// try reports how a call would run. Its tool runs nothing.
func try(t *testing.T, g *Gate, name string, e helve.Effects) string {
	result, err := g.Wrap(helve.Tool{
		Effects: func(helve.Call) (helve.Effects, error) { return e, nil },
		Run: func(ctx context.Context, _ helve.Call) (helve.Result, error) {
			return helve.Result{Text: fmt.Sprintf("ran %+v", sandbox.PolicyOf(ctx))}, nil
		},
	}).Run(t.Context(), helve.Call{Name: name})
	return result.WithError(err).Text
}

func newGate(t *testing.T, dir, setting string, o Options) *Gate {
	w, err := workspace.Open(dir, workspace.Options{})
	Must(t, err)
	box := sandbox.New(w, setting, os.Environ(), func(string) {})
	t.Cleanup(box.Close)
	if setting == "auto" && box.Kind(sandbox.Policy{}) == sandbox.None {
		t.Skip("this machine has no sandbox")
	}
	o.Notify = func(string) {}
	return New(w, box, o)
}

func TestModes(t *testing.T) {
	g := newGate(t, Isolate(t), "auto", Options{Deny: rules(t, "t(locked/**)")})
	const asks, refused = "nobody to ask", "read-only mode"
	for _, c := range []struct {
		effects helve.Effects
		want    [4]string
	}{
		{helve.Effects{ReadOnly: true, Paths: []string{"a"}}, [4]string{"ran", "ran", "ran", "ran"}},
		{helve.Effects{Paths: []string{"a"}}, [4]string{refused, asks, "ran", "ran"}},
		{helve.Effects{Command: "ls"}, [4]string{"ReadOnly:true", asks, "ReadOnly:false Unconfined:false", "Unconfined:true"}},
		{helve.Effects{Command: "ls", ReadOnly: true}, [4]string{"ReadOnly:true", "ReadOnly:true", "ReadOnly:true", "ran"}},
		{helve.Effects{Command: "ls", Access: "network"}, [4]string{refused, asks, asks, "ran"}},
		{helve.Effects{Command: "git stash drop"}, [4]string{"ReadOnly:true", asks, asks, "ran"}},
		{helve.Effects{}, [4]string{refused, asks, asks, "ran"}},
		{helve.Effects{Paths: []string{"x/../locked/a"}}, [4]string{"rule", "rule", "rule", "rule"}},
		{helve.Effects{Paths: []string{"../a"}}, [4]string{"escapes", "escapes", "escapes", "escapes"}},
		{helve.Effects{Command: "sudo ls"}, [4]string{"blocked", "blocked", "blocked", "blocked"}},
	} {
		for i, mode := range []string{ReadOnly, Ask, Auto, Full} {
			g.SetMode(mode)
			Contains(t, try(t, g, "t", c.effects), c.want[i])
		}
	}
}

func TestAlwaysSavesANarrowRuleForTheWorkspace(t *testing.T) {
	dir := Isolate(t)
	var offered string
	g := newGate(t, dir, "off", Options{Mode: Auto, Ask: func(_ context.Context, q event.Question) event.Answer {
		offered = q.Always
		return event.Answer{Allow: true, Always: true}
	}})
	Contains(t, try(t, g, "bash", helve.Effects{Command: "go test ./x && rm *.o"}), "ran")
	Equal(t, offered, `bash(go test *), bash(rm \*.o)`)
	later := newGate(t, dir, "off", Options{Mode: Auto})
	Contains(t, try(t, later, "bash", helve.Effects{Command: "go test ./y; rm *.o"}), "ran")
	Contains(t, try(t, later, "bash", helve.Effects{Command: "rm a.o"}), "denied")
	Contains(t, try(t, newGate(t, t.TempDir(), "off", Options{Mode: Auto}), "bash", helve.Effects{Command: "go test"}), "denied")
}

func FuzzRules(f *testing.F) {
	f.Add("go * -v", `go test "a*b" -v | tail $(x)`)
	f.Fuzz(func(t *testing.T, pattern, source string) {
		if utf8.ValidString(pattern+source) && !strings.ContainsAny(pattern, "\\\x00\ufffd") {
			expression := regexp.MustCompile(`(?s)^` + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + `$`)
			Equal(t, wildcard(pattern, source), expression.MatchString(source))
		}
		s := command(source)
		_, _ = s.script.Check(), s.script.Lasting("/w")
		var saved []string
		for _, r := range s.narrowRules(false) {
			saved = append(saved, r.String())
		}
		if saved != nil && !s.allowedBy(rules(t, saved...)) {
			t.Fatalf("%q do not allow %q, for which they were made", saved, source)
		}
	})
}
