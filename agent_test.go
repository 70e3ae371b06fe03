package helve_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/helve/helve"
	. "github.com/helve/helve/internal/testenv"
)

type none struct{}

func tool(name string, run func(context.Context) (string, error)) helve.Tool {
	return helve.NewTool(name, "", func(ctx context.Context, _ none) (string, error) { return run(ctx) })
}

func calling(names ...string) (m helve.Message) {
	for i, name := range names {
		name, input, _ := strings.Cut(name, " ")
		m.Blocks = append(m.Blocks, helve.Block{Type: helve.CallBlock, ID: fmt.Sprint(i), Name: name, Text: input})
	}
	return m
}

// play runs the agent through the replies and then an answer, and returns the results in the order that they were stored.
func play(ctx context.Context, a helve.Agent, replies ...helve.Message) (results []string, err error) {
	a.Model = helve.ModelFunc(func(context.Context, helve.Request) (reply helve.Message, _ error) {
		if len(replies) > 0 {
			reply, replies = replies[0], replies[1:]
		}
		return reply, nil
	})
	session := helve.Memory{helve.UserMessage("go")}
	_, err = a.Run(ctx, &session)
	for _, m := range session {
		if len(m.Blocks) > 0 && m.Blocks[0].Type == helve.ResultBlock {
			results = append(results, m.Blocks[0].Text)
		}
	}
	return results, err
}

func TestFailuresGoToTheModel(t *testing.T) {
	var seen []string
	results, err := play(t.Context(), helve.Agent{
		Tools: []helve.Tool{
			tool("fails", func(context.Context) (string, error) { return "so far", errors.New("no") }),
			tool("panics", func(context.Context) (string, error) { panic("boom") }),
		},
		Middleware: []func(helve.Tool) helve.Tool{func(t helve.Tool) helve.Tool { seen = append(seen, t.Name); return t }},
	}, calling("fails", "panics", "teleport"))
	Must(t, err)
	Equal(t, strings.Join(results, "|"), "Error: no\nso far|Error: tool panics panicked: boom|Unknown tool: teleport\nThe tools are: fails, panics")
	Equal(t, strings.Join(seen, " "), "fails panics teleport")
}

func TestArguments(t *testing.T) {
	type input struct {
		Text  string `json:"text"`
		Count int    `json:"count,omitempty"`
		Loud  bool   `json:"loud,omitempty"`
	}
	echo := helve.NewTool("echo", "", func(_ context.Context, in input) (string, error) { return fmt.Sprint(in), nil })
	for given, want := range map[string]string{
		`{"text":"a","count":"20","loud":"True"}`: "{a 20 true}",
		`{"text":7,"count":2.0,"loud":null}`:      "{7 2 false}",
		`{"text":""}`:                             "{ 0 false}",
		``:                                        `missing required argument "text"`,
		`{"text":null}`:                           `missing required argument "text"`,
		`{"text":["a"]}`:                          `"text" must be of type string`,
		`{"text":"a","count":1.5}`:                `"count" must be of type integer`,
		`{"text":"a","cuont":1}`:                  `unknown argument "cuont"`,
		`{"text":"a`:                              "not valid JSON",
		`[1]`:                                     "must be a JSON object",
	} {
		results, err := play(t.Context(), helve.Agent{Tools: []helve.Tool{echo}}, calling("echo "+given))
		Must(t, err)
		Contains(t, results[0], want)
	}
}

func TestReadOnlyCallsRunSideBySideAndOthersInOrder(t *testing.T) {
	var both sync.WaitGroup
	both.Add(2)
	meet := helve.Declare(tool("meet", func(context.Context) (string, error) {
		both.Done()
		both.Wait()
		return "met", nil
	}), func(none) helve.Effects { return helve.Effects{ReadOnly: true} })
	write := tool("write", func(context.Context) (string, error) { return "wrote", nil })
	results, err := play(t.Context(), helve.Agent{Tools: []helve.Tool{meet, write}}, calling("write", "meet", "meet", "write"))
	Must(t, err)
	Equal(t, strings.Join(results, " "), "wrote met met wrote")
}

func TestEveryCallIsAnsweredWhenTheRunEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	agent := helve.Agent{Tools: []helve.Tool{
		tool("stop", func(context.Context) (string, error) { return "", helve.ErrStop }),
		tool("cancel", func(context.Context) (string, error) { cancel(); return "cancelled", nil }),
		tool("never", func(context.Context) (string, error) { return "ran", nil }),
	}}
	for i, want := range []error{helve.ErrStop, context.Canceled} {
		results, err := play(ctx, agent, calling(agent.Tools[i].Name, "never"))
		Equal(t, errors.Is(err, want), true)
		Equal(t, len(results), 2)
		Contains(t, results[1], "did not run")
	}
}

func TestACutCallNeverRuns(t *testing.T) {
	cut := calling("work", "work")
	cut.Stop = helve.Cut
	runs := 0
	agent := helve.Agent{Tools: []helve.Tool{tool("work", func(context.Context) (string, error) { runs++; return "", nil })}}
	results, err := play(t.Context(), agent, cut, cut, cut)
	Must(t, err)
	Equal(t, runs, 3)
	Contains(t, results[1], "smaller pieces")
	_, err = play(t.Context(), agent, cut, cut, cut, cut)
	Equal(t, errors.Is(err, helve.ErrStop), true)
}

func TestTheLoopStaysSmall(t *testing.T) {
	source, err := os.ReadFile("agent.go")
	Must(t, err)
	Equal(t, strings.Count(string(source), "\n") < 100, true)
}
