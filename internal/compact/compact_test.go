package compact

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/helve/helve"
	fake "github.com/helve/helve/internal/fakemodel"
	. "github.com/helve/helve/internal/testenv"
	"github.com/helve/helve/provider/anthropic"
)

// A task is a long turn against a server with a window of 20,000 tokens. Sizes are in bytes.
type task struct {
	told, steps, calls, output, prose, prompt int
	summary                                   func(fake.Request) fake.Reply
}

func (k task) run(t *testing.T) (last string, shortenings int, err error) {
	server := fake.New(t)
	server.Improvise(20_000, func(r fake.Request) fake.Reply {
		if !r.Get("tools").Exists() {
			return k.summary(r)
		}
		if k.steps--; k.steps < 0 {
			return fake.Say("finished")
		}
		return fake.Reply{Thinking: "hm", Text: strings.Repeat("w", k.prose), Calls: slices.Repeat([]fake.Call{{Name: "work"}}, max(k.calls, 1))}
	})
	c := &Compactor{Next: anthropic.New(anthropic.Config{BaseURL: server.URL}), Notify: func(string) {}, Save: func(View) error { shortenings++; return nil }}
	c.Window.Store(int64(k.told))
	work := helve.NewTool("work", "", func(context.Context, struct{}) (string, error) { return strings.Repeat("x", k.output), nil })
	_, err = (&helve.Agent{Model: c, Tools: []helve.Tool{work}}).Run(t.Context(), &helve.Memory{helve.UserMessage("任务 4417" + strings.Repeat(".", k.prompt))})
	return server.Last().Body, shortenings, err
}

func TestLongTasksFinish(t *testing.T) {
	Isolate(t)
	brief := func(fake.Request) fake.Reply { return fake.Say("BRIEF") }
	for name, c := range map[string]struct {
		task
		want string
		most int
	}{
		"elision is enough":     {task{told: 20_000, steps: 40, output: 4000}, "Old output", 7},
		"the window is learned": {task{steps: 40, output: 4000}, "Old output", 7},
		"the window is wrong":   {task{told: 1e6, steps: 40, output: 4000}, "Old output", 7},
		"prose":                 {task{told: 20_000, steps: 40, prose: 4000, summary: brief}, "BRIEF", 7},
		"huge results":          {task{told: 20_000, steps: 3, calls: 8, output: 50_000, summary: brief}, "left out", 3},
		"a huge reply":          {task{told: 20_000, steps: 2, prose: 100_000, summary: brief}, "BRIEF", 2},
		"an empty summary":      {task{told: 20_000, steps: 30, prose: 4000, summary: func(fake.Request) fake.Reply { return fake.Reply{} }}, "[assistant] www", 7},
		"a cut summary": {task{told: 20_000, steps: 30, prose: 4000, summary: func(fake.Request) fake.Reply {
			return fake.Reply{Text: "HALF A SUMM", Stop: "max_tokens"}
		}}, "!HALF A SUMM", 7},
		"the summary overflows": {task{told: 20_000, steps: 20, prose: 4000, summary: func(r fake.Request) fake.Reply {
			if r.Tokens() > 3000 {
				return fake.Reply{Status: 400, Text: "exceeds the context window"}
			}
			return brief(r)
		}}, "BRIEF", 4},
	} {
		t.Run(name, func(t *testing.T) {
			last, shortenings, err := c.run(t)
			Must(t, err)
			Contains(t, last, "任务 4417", c.want)
			if shortenings > c.most {
				t.Errorf("shortened %d times, and each costs the cache", shortenings)
			}
		})
	}
}

func TestAStopReasonCanSayThatTheContextIsFull(t *testing.T) {
	Isolate(t)
	server := fake.New(t)
	steps := 0
	server.Improvise(0, func(r fake.Request) fake.Reply {
		if r.Tokens() > 10_000 {
			return fake.Reply{Text: "half an ans", Stop: "model_context_window_exceeded"}
		}
		steps++
		if steps == 20 {
			return fake.Say("finished")
		}
		return fake.Use("work", "{}")
	})
	c := &Compactor{
		Next:   anthropic.New(anthropic.Config{BaseURL: server.URL}),
		Notify: func(string) {},
		Save:   func(View) error { return nil },
	}
	work := helve.NewTool("work", "", func(context.Context, struct{}) (string, error) { return strings.Repeat("x", 4000), nil })
	reply, err := (&helve.Agent{Model: c, Tools: []helve.Tool{work}}).Run(t.Context(), &helve.Memory{helve.UserMessage("go")})
	Must(t, err)
	Equal(t, reply.Text(), "finished")
	Contains(t, server.Last().Body, "Old output", "!half an ans")
}

func TestWhatCanNeverFitSaysWhatFillsTheContext(t *testing.T) {
	Isolate(t)
	for _, size := range []int{85_000, 500_000} {
		_, _, err := task{prompt: size}.run(t)
		Contains(t, fmt.Sprint(err), "cannot fit a context of 20000", "the latest message")
	}
}

func TestSilentTruncationIsReportedOnce(t *testing.T) {
	notices := 0
	c := Compactor{Notify: func(string) { notices++ }}
	for _, size := range []int{3000, 4000} {
		c.observe(size, helve.Usage{Input: size * 3 / 4})
	}
	Equal(t, notices, 0)
	for _, size := range []int{6000, 8000, 20_000} {
		c.observe(size, helve.Usage{Input: 4096})
	}
	Equal(t, notices, 1)

	fresh := Compactor{Notify: c.Notify}
	fresh.observe(4900, helve.Usage{Input: 2048})
	Equal(t, notices, 2)
}
