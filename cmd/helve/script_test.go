package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	fake "github.com/helve/helve/internal/fakemodel"
	"github.com/helve/helve/internal/sandbox"
	"github.com/helve/helve/internal/testenv"
	"github.com/helve/helve/internal/workspace"
)

const dummyKey = "sk-dummy-0123456789abcdef"

func TestMain(m *testing.M) {
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0")
	testscript.Main(m, map[string]func(){"helve": main})
}

// TestScripts runs testdata/script. A script has a scrubbed environment, and these commands:
//
//	model REPLY...   sets the fake model's next replies; see parseReply
//	serve PATH BODY  sets what the fake server answers at a path
//	sent [PATH]      prints the last request, or the part at a gjson path
//	exits N ARG...   runs helve, which must exit with N
func TestScripts(t *testing.T) {
	w, err := workspace.Open(testenv.Isolate(t), workspace.Options{})
	testenv.Must(t, err)
	box := sandbox.New(w, "auto", nil, func(string) {})
	kind := box.Kind(sandbox.Policy{})
	box.Close()

	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			server := fake.New(t)
			env.Values["server"] = server
			env.Vars = append(env.Vars, "HOME="+env.WorkDir+"/home", "URL="+server.URL, "GORACE=atexit_sleep_ms=0",
				"ANTHROPIC_BASE_URL="+server.URL, "ANTHROPIC_API_KEY="+dummyKey)
			env.Cd = env.WorkDir + "/project"
			return cmp.Or(os.MkdirAll(env.Cd, 0o755), os.MkdirAll(env.WorkDir+"/home", 0o755))
		},
		Condition: func(name string) (bool, error) {
			return map[string]bool{"sandbox": kind != sandbox.None, "namespaces": kind == sandbox.Namespaces}[name], nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"model": func(ts *testscript.TestScript, _ bool, args []string) {
				var script []fake.Reply
				for _, arg := range args {
					script = append(script, parseReply(arg)...)
				}
				ts.Value("server").(*fake.Server).Play(script...)
			},
			"serve": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Value("server").(*fake.Server).Serve(args[0], args[1])
			},
			"sent": func(ts *testscript.TestScript, _ bool, args []string) {
				fmt.Fprintln(ts.Stdout(), ts.Value("server").(*fake.Server).Last().Get(append(args, "@this")[0]))
			},
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				exit, ok := errors.AsType[*exec.ExitError](ts.Exec("helve", args[1:]...))
				if !ok || fmt.Sprint(exit.ExitCode()) != args[0] {
					ts.Fatalf("got %v, want exit status %s", exit, args[0])
				}
			},
		},
	})
}

// parseReply reads one reply, after an optional "N*" that repeats it:
//
//	say TEXT           \n stands for a line break
//	think TEXT         a reply of nothing but thinking
//	stop REASON TEXT   a reply with that stop reason
//	fail STATUS TEXT   a refusal
//	TOOL JSON          a call; " AND " joins several
func parseReply(text string) []fake.Reply {
	count, rest, _ := strings.Cut(text, "*")
	if times, err := strconv.Atoi(count); err == nil {
		return slices.Repeat(parseReply(rest), times)
	}
	verb, rest, _ := strings.Cut(text, " ")
	words := strings.ReplaceAll(rest, `\n`, "\n")
	first, others, _ := strings.Cut(words, " ")
	reply := fake.Reply{Thinking: "hm"}
	switch verb {
	case "say":
		reply.Text = words
	case "think":
		reply.Thinking = words
	case "stop":
		reply.Stop, reply.Text = first, others
	case "fail":
		reply.Text = others
		reply.Status, _ = strconv.Atoi(first)
	default:
		for call := range strings.SplitSeq(text, " AND ") {
			name, input, _ := strings.Cut(call, " ")
			reply.Calls = append(reply.Calls, fake.Call{Name: name, Input: input})
		}
	}
	return []fake.Reply{reply}
}
