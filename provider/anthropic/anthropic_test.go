package anthropic

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/helve/helve"
	fake "github.com/helve/helve/internal/fakemodel"
	. "github.com/helve/helve/internal/testenv"
	"github.com/helve/helve/internal/wire"
)

func start(t *testing.T, script ...fake.Reply) (*fake.Server, *helve.Agent, *helve.Memory) {
	Isolate(t)
	wire.FirstWait = time.Millisecond
	server := fake.New(t, script...)
	model := New(Config{BaseURL: server.URL + "/v1/", APIKey: "dummy-key", Effort: "low", IdleTimeout: 300 * time.Millisecond})
	return server, &helve.Agent{Model: model, System: "one"}, &helve.Memory{}
}

func say(t *testing.T, a *helve.Agent, s *helve.Memory) (string, error) {
	*s = append(*s, helve.UserMessage("go"))
	reply, err := a.Run(t.Context(), s)
	return reply.Text(), err
}

func TestRequestsExtendEachOther(t *testing.T) {
	call := fake.Reply{Thinking: "<hm> & 中", Calls: []fake.Call{{ID: "same", Name: "a", Input: `{"x": "\ud83d"}`}, {ID: "same", Name: "b", Input: `{"x`}}}
	server, agent, session := start(t, call, call, fake.Say("done"))
	_, err := say(t, agent, session)
	Must(t, err)
	previous := ""
	for _, r := range server.Requests() {
		body := fake.WithoutCacheMarks(r.Body)
		Equal(t, strings.HasPrefix(body, previous) && body != r.Body, true)
		previous = strings.TrimSuffix(body, "]}")
	}
	Contains(t, previous, `"sig1"`, `"sig2"`, "<hm> & 中")
	Equal(t, server.Last().Header.Get("X-Api-Key")+server.Last().Header.Get("Authorization"), "dummy-key")
	Equal(t, server.Last().Header.Get("Anthropic-Version"), "2023-06-01")
}

func TestThinkingIsDroppedForGoodWhenItsContextChanges(t *testing.T) {
	server, agent, session := start(t)
	server.Improvise(0, func(fake.Request) fake.Reply { return fake.Reply{Thinking: "hm", Text: "ok"} })
	for _, step := range [][2]string{{"one", ""}, {"one", "sig1"}, {"two", ""}, {"one", ""}, {"one", "sig4"}} {
		agent.System = step[0]
		_, err := say(t, agent, session)
		Must(t, err)
		Equal(t, strings.Trim(server.Last().Get("messages.#.content.#.signature|@flatten").Raw, `[]"`), step[1])
	}
}

func TestPassingFailuresAreRetried(t *testing.T) {
	partial := func(fault string) fake.Reply { return fake.Reply{Text: "partial", Fault: fault} }
	_, agent, session := start(t, fake.Reply{Status: 529}, fake.Reply{Status: 429, RetryAfter: "0.01"}, partial("close"), partial("error"), partial("stall"), fake.Say("through"))
	answer, err := say(t, agent, session)
	Must(t, err)
	Equal(t, answer, "through")
}

func TestLastingFailuresAreNot(t *testing.T) {
	for want, reply := range map[string]fake.Reply{
		"wait of":       {Status: 429, RetryAfter: "900", Text: "Weekly limit"},
		"spend_limit":   {Status: 429, Text: "enforced_spend_limit_reached"},
		"bad key [key]": {Status: 401, Text: "bad key dummy-key"},
		"refused":       {Text: "no", Stop: "refusal"},
	} {
		_, agent, session := start(t, reply)
		_, err := say(t, agent, session)
		Contains(t, err.Error(), want)
		Equal(t, len(*session), 1)
	}
}

func TestWhatAServerRefusesIsDropped(t *testing.T) {
	refuse := func(words string) fake.Reply { return fake.Reply{Status: 400, Text: words} }
	server, agent, session := start(t, refuse("cache_control: extra input"), refuse("no effort here"), refuse("image input is not supported"), fake.Say("a"), fake.Say("b"))
	*session = append(*session, helve.Message{Role: helve.User, Blocks: []helve.Block{{Type: helve.ImageBlock, Name: "image/png", Data: "AAAA"}}})
	for range 2 {
		_, err := say(t, agent, session)
		Must(t, err)
		Contains(t, server.Last().Body, "!cache_control", "!output_config", "!AAAA", "image was left out")
	}
}

func TestAPausedReplyIsSentBack(t *testing.T) {
	server, agent, session := start(t, fake.Reply{Text: "half", Stop: "pause_turn"}, fake.Say("whole"))
	answer, err := say(t, agent, session)
	Must(t, err)
	Equal(t, answer+" "+server.Last().Get("messages.1.content.0.text").Str, "whole half")
}

func TestTheKeyDoesNotFollowARedirect(t *testing.T) {
	elsewhere, agent, session := start(t)
	redirect := httptest.NewServer(http.RedirectHandler(elsewhere.URL+"/v1/messages", http.StatusTemporaryRedirect))
	defer redirect.Close()
	agent.Model = New(Config{BaseURL: redirect.URL, APIKey: "dummy-key"})
	_, err := say(t, agent, session)
	Contains(t, err.Error(), "redirects to")
	Equal(t, len(elsewhere.Requests()), 0)
}
