package openai

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/helve/helve"
	fake "github.com/helve/helve/internal/fakemodel"
	. "github.com/helve/helve/internal/testenv"
	"github.com/helve/helve/internal/wire"
)

func run(t *testing.T, api string, script ...fake.Reply) (server *fake.Server, ran string, err error) {
	Isolate(t)
	wire.FirstWait = time.Millisecond
	server = fake.New(t, script...)
	look := helve.Tool{Name: "look", Run: func(_ context.Context, call helve.Call) (helve.Result, error) {
		ran += string(call.Input)
		return helve.Result{Text: "seen", Images: []helve.Block{{Type: helve.ImageBlock, Name: "image/png", Data: "AAAA"}}}, nil
	}}
	agent := helve.Agent{System: "rules", Tools: []helve.Tool{look}, Model: New(Config{BaseURL: server.URL + "/api/paas/v4/", APIKey: "dummy", API: api})}
	_, err = agent.Run(t.Context(), &helve.Memory{helve.UserMessage("go")})
	return server, ran, err
}

func TestBothAPIs(t *testing.T) {
	for api, path := range map[string]string{"": "chat/completions", "responses": "responses"} {
		call := func(input string) []fake.Call { return []fake.Call{{Name: "look", Input: input}} }
		server, ran, err := run(t, api,
			fake.Reply{Calls: call(`{"no":1}`), Fault: "close"}, fake.Reply{Calls: call(`{"no":2}`), Fault: "error"},
			fake.Reply{Calls: call(`{"no":`), Stop: "max_tokens"}, fake.Reply{Thinking: "a thought", Text: "Looking.", Calls: call(`{"yes":"中"}`)},
			fake.Reply{Calls: call(`{"no":3}`), Stop: "refusal"})
		Contains(t, fmt.Sprint(err), "refused")
		Equal(t, ran, `{"yes":"中"}`)
		last := server.Last()
		Equal(t, last.Path+" "+last.Header.Get("Authorization"), "/api/paas/v4/"+path+" Bearer dummy")
		Contains(t, last.Body, "rules", "a thought", "Looking.", "smaller pieces", "data:image/png;base64,AAAA")
	}
}

func chunks(calls ...string) fake.Reply {
	var s strings.Builder
	for _, call := range calls {
		fmt.Fprintf(&s, "data: {\"choices\":[{\"delta\":{\"tool_calls\":[%s]}}]}\r\n\r\n", call)
	}
	return fake.Reply{Raw: s.String() + "data: [DONE]\n\n"}
}

func TestCallsAreToldApartWithoutIndexOrID(t *testing.T) {
	const name, open, end = `"function":{"name":"look","arguments":"{\"a\""}}`, `"function":{"name":"look","arguments":"{}"}}`, `"function":{"arguments":":1}"}}`
	for _, reply := range []fake.Reply{
		chunks(`{"id":"x",`+name, `{`+end, `{"id":"y",`+open),
		chunks(`{"index":0,"id":"x",`+name, `{"index":0,`+end, `{"index":0,"id":"y",`+open),
		chunks(`{"index":0,"id":"x",`+name, `{"index":1,"id":"x",`+open, `{"index":0,"id":"x",`+end),
		chunks(`{`+name, `{`+end, `{`+open),
	} {
		_, ran, err := run(t, "chat", reply, fake.Say("done"))
		Must(t, err)
		Equal(t, ran, `{"a":1}{}`)
	}
}

func TestServersQuirks(t *testing.T) {
	server, _, err := run(t, "chat",
		fake.Reply{Status: 400, Text: "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."},
		fake.Reply{Status: 422, Text: "stream_options: extra inputs are not permitted"},
		chunks(`{"id":"x","extra_content":{"google":{"thought_signature":"s1"}},"function":{"name":"look","arguments":"{}"}}`), fake.Say("done"))
	Must(t, err)
	Contains(t, server.Last().Body, `"max_completion_tokens":8000`, `!"max_tokens"`, "!stream_options", `"extra_content":{"google":{"thought_signature":"s1"}}`)
}
