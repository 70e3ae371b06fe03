package wire_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/helve/helve"
	fake "github.com/helve/helve/internal/fakemodel"
	. "github.com/helve/helve/internal/testenv"
	"github.com/helve/helve/internal/wire"
	"github.com/helve/helve/provider/anthropic"
	"github.com/helve/helve/provider/openai"
)

var apis = []string{"messages", "chat", "responses"}

func modelAt(url, api, name string) helve.Model {
	const outage = 2 * time.Second
	wire.FirstWait = time.Millisecond
	if api == "messages" {
		return anthropic.New(anthropic.Config{BaseURL: url, Model: name, OutageTimeout: outage, Temperature: new(0.0)})
	}
	return openai.New(openai.Config{BaseURL: url, API: api, Model: name, OutageTimeout: outage, Temperature: new(0.0)})
}

// A talk is a conversation with a fake server. Its tool "look" notes its arguments, and returns result.
type talk struct {
	*fake.Server
	t       *testing.T
	agent   helve.Agent
	session helve.Memory
	ran     string
	result  helve.Result
}

func newTalk(t *testing.T, api, model string, script ...fake.Reply) *talk {
	Isolate(t)
	k := &talk{Server: fake.New(t, script...), t: t}
	look := helve.Tool{
		Name:   "look",
		Schema: []byte(`{"type":"object","properties":{"at":{"type":"string"}},"required":["at"]}`),
		Run: func(_ context.Context, call helve.Call) (helve.Result, error) {
			k.ran += string(call.Input)
			return k.result, nil
		},
	}
	k.agent = helve.Agent{Model: modelAt(k.URL, api, model), Tools: []helve.Tool{look}}
	return k
}

// say returns the answer, or the error's text.
func (k *talk) say(more ...helve.Block) string {
	k.session = append(k.session, helve.Message{Role: helve.User, Blocks: append(helve.UserMessage("go").Blocks, more...)})
	reply, err := k.agent.Run(k.t.Context(), &k.session)
	if err != nil {
		return "error: " + err.Error()
	}
	return reply.Text()
}

// refusing answers "ok" to all but the requests that are wrong.
func (k *talk) refusing(status int, words string, wrong func(fake.Request) bool) {
	k.Improvise(0, func(r fake.Request) fake.Reply {
		if wrong(r) {
			return fake.Reply{Status: status, Text: words}
		}
		return fake.Say("ok")
	})
}

func holds(text string) func(fake.Request) bool {
	return func(r fake.Request) bool { return strings.Contains(r.Body, text) }
}

func events(data ...string) fake.Reply {
	return fake.Reply{Raw: "data: " + strings.Join(data, "\n\ndata: ") + "\n\n"}
}

func image(data string) helve.Block {
	return helve.Block{Type: helve.ImageBlock, Name: "image/png", Data: data}
}

var look = fake.Use("look", `{"at":"a"}`)
