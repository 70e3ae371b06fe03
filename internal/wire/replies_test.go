package wire_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/helve/helve"
	fake "github.com/helve/helve/internal/fakemodel"
	. "github.com/helve/helve/internal/testenv"
)

const (
	wanted    = `{"at":"a"}`
	chatEnd   = `{"choices":[{"delta":{},"finish_reason":"tool_calls"}]}`
	blockEnd  = `{"type":"message_delta","delta":{"stop_reason":"tool_use"}}`
	completed = `{"type":"response.completed","response":{"status":"completed"}}`
)

func fragment(id, name, arguments string) string {
	const form = `{"choices":[{"delta":{"tool_calls":[{"index":0,"id":%q,"function":{"name":%q,"arguments":%s}}]}}]}`
	return fmt.Sprintf(form, id, name, arguments)
}

func blockStart(id, name, input string) string {
	const form = `{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":%q,"name":%q,"input":%s}}`
	return fmt.Sprintf(form, id, name, input)
}

func blockPiece(piece string) string {
	return fmt.Sprintf(`{"type":"content_block_delta","index":0,"delta":{"partial_json":%q}}`, piece)
}

func item(event, arguments string) string {
	const form = `{"type":"response.output_item.%s","item":{"type":"function_call","call_id":"c","name":"look","arguments":%s}}`
	return fmt.Sprintf(form, event, arguments)
}

func TestACallIsOneCallHoweverItIsSent(t *testing.T) {
	const head, tail = `"{\"at\""`, `":\"a\"}"`
	streamed := `{"type":"response.function_call_arguments.delta","delta":"{\"at\":\"a\"}"}`
	for name, reply := range map[string]fake.Reply{
		"chat: new ids":              events(fragment("a", "look", `""`), fragment("b", "", head), fragment("c", "", tail), chatEnd),
		"chat: new ids and names":    events(fragment("a", "look", `""`), fragment("b", "look", head), fragment("c", "look", tail), chatEnd),
		"chat: {} first":             events(fragment("a", "look", `"{}"`), fragment("", "", head), fragment("", "", tail), chatEnd),
		"chat: {} under another id":  events(fragment("a", "look", `"{}"`), fragment("b", "look", wanted), chatEnd),
		"chat: closed by its name":   events(fragment("a", "look", wanted), fragment("a", "look", `""`), chatEnd),
		"responses: only when added": events(item("added", wanted), item("done", `""`), completed),
		"chat: an object":            events(fragment("a", "look", wanted), chatEnd),
		"chat: sent twice":           events(fragment("a", "look", wanted), fragment("a", "look", wanted), chatEnd),
		"chat: one body":             {Raw: strings.Replace(fragment("a", "look", wanted), "delta", "message", 1)},
		"messages: new ids":          events(blockStart("a", "look", "{}"), blockPiece(`{"at"`), blockStart("b", "", "{}"), blockPiece(`:"a"}`), blockEnd),
		"messages: {} first":         events(blockStart("a", "look", "{}"), blockPiece("{}"), blockPiece(wanted), blockEnd),
		"messages: {} last":          events(blockStart("a", "look", wanted), blockPiece("{}"), blockEnd),
		"messages: a string":         events(blockStart("a", "look", fmt.Sprintf("%q", wanted)), blockEnd),
		"messages: one body":         {Raw: "\n " + `{"content":[{"type":"tool_use","id":"a","name":"look","input":{"at":"a"}}]}`},
		"responses: an object":       events(item("done", wanted), completed),
		"responses: only in pieces":  events(item("added", `""`), streamed, item("done", `"{}"`), completed),
		"responses: one body":        {Raw: `{"output":[{"type":"function_call","call_id":"c","name":"look","arguments":{"at":"a"}}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			api, _, _ := strings.Cut(name, ":")
			k := newTalk(t, api, "m", reply, fake.Say("ok"))
			Equal(t, k.say()+k.ran, "ok"+wanted)
		})
	}
}

func TestArgumentsAreMendedOnlyIfTheyCanMeanOneThing(t *testing.T) {
	const two = `{"at":"a"}{"at":"b"}`
	for _, api := range apis {
		for sent, want := range map[string]string{`"{\"at\":\"a\"}"`: wanted, `{}` + wanted: wanted, `"a"`: wanted, two: two} {
			k := newTalk(t, api, "m", fake.Use("look", sent), fake.Say("ok"))
			Equal(t, k.say()+k.ran, "ok"+want)
		}
	}
}

func TestInlineThinkingIsNoPartOfTheAnswerAndGoesBackAsItCame(t *testing.T) {
	for _, api := range apis {
		k := newTalk(t, api, "m", fake.Say("<think>Six sevens.</think>\n\n42"), fake.Say("ok"))
		Equal(t, k.say()+k.say(), "42ok")
		Contains(t, k.Last().Body, "<think>Six sevens.</think>", "!signature")
	}
}

func TestOnlyAKnownGoodStopReasonIsSuccess(t *testing.T) {
	ending := map[string]func(reason string) fake.Reply{
		"messages": func(reason string) fake.Reply { return fake.Reply{Text: "half", Stop: reason} },
		"chat": func(reason string) fake.Reply {
			return events(`{"choices":[{"delta":{"content":"half"},"finish_reason":"` + reason + `"}]}`)
		},
		"responses": func(reason string) fake.Reply {
			return events(`{"type":"response.incomplete","response":{"incomplete_details":{"reason":"` + reason + `"}}}`)
		},
	}
	for _, api := range apis {
		for reason, want := range map[string]string{"sensitive": "refused", "odd": `"odd"`, "network_error": "ok"} {
			k := newTalk(t, api, "m", ending[api](reason), fake.Say("ok"))
			Contains(t, k.say(), want, "!half")
		}
	}
}

func TestAFailureIsUnderstoodInAnyWrapping(t *testing.T) {
	for _, api := range apis {
		for want, reply := range map[string]fake.Reply{
			"ok":                 {Raw: `{"error":{"message":"Slow down","code":429}}`},
			"401: bad key":       {Raw: `{"type":"error","error":{"type":"authentication_error","message":"bad key"}}`},
			"余额不足":               {Raw: `{"base_resp":{"status_code":1008,"status_msg":"\u4f59\u989d\u4e0d\u8db3"}}`},
			"failed: inner":      {Status: 400, Raw: `{"error":{"message":"failed","metadata":{"raw":"{\"error\":{\"message\":\"inner\"}}"}}}`},
			"failed: plain":      {Status: 400, Raw: `{"error":{"message":"failed","metadata":{"raw":"plain"}}}`},
			"400: upstream: no":  {Status: 502, Text: `upstream: {"error":{"type":"invalid_request_error","message":"no"}}`},
			"400: stray":         {Raw: "data: {}\n\nerror: {\"code\":400,\"message\":\"stray\"}\n\ndata: [DONE]\n\n"},
			"402: bare":          {Raw: ": waiting\n\n" + `{"error":{"code":402,"message":"bare"}}`},
			"400: in a list":     {Status: 400, Raw: `[{"error":{"message":"in a list"}}]`},
			"check the base URL": {Raw: "<html>Sign in</html>"},
		} {
			Contains(t, newTalk(t, api, "m", reply, fake.Say("ok")).say(), want)
		}
	}
}

func TestACallThatIsAnnouncedAndNotSentIsAskedForOnceMore(t *testing.T) {
	lost := fake.Reply{Text: "I will look.", Stop: "tool_use"}
	k := newTalk(t, "messages", "m", lost, look, fake.Say("ok"))
	Equal(t, k.say()+k.ran, "ok"+wanted)
	Equal(t, newTalk(t, "messages", "m", lost, lost).say(), "I will look.")
}

func TestCacheWritesAreCounted(t *testing.T) {
	const counts = `"%s":100,"%[1]s_details":{"cached_tokens":60,"cache_write_tokens":30}`
	for api, body := range map[string]string{
		"chat":      `{"choices":[],"usage":{` + fmt.Sprintf(counts, "prompt_tokens") + `}}`,
		"responses": `{"output":[],"usage":{` + fmt.Sprintf(counts, "input_tokens") + `}}`,
	} {
		k := newTalk(t, api, "m", fake.Reply{Raw: body})
		k.say()
		Equal(t, k.session[1].Usage, helve.Usage{Input: 10, CacheRead: 60, CacheWrite: 30})
	}
}

func TestAReplyThatNeverEndsIsCutOff(t *testing.T) {
	Isolate(t)
	words := strings.Repeat("word ", 20_000)
	for name, piece := range map[string]string{
		"messages: text":   `data: {"type":"content_block_delta","delta":{"text":"` + words + `"}}` + "\n\n",
		"messages: blocks": `data: {"type":"content_block_start","content_block":{"type":"text"}}` + "\n\n",
		"chat: one line":   words,
		"responses: text":  `data: {"type":"response.output_text.delta","delta":"` + words + `"}` + "\n\n",
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			for sent := 0; sent < 60<<20; sent += len(piece) {
				if _, err := io.WriteString(w, piece); err != nil {
					return
				}
			}
		}))
		api, _, _ := strings.Cut(name, ":")
		_, err := modelAt(server.URL, api, "m").Generate(t.Context(), helve.Request{})
		server.Close()
		Contains(t, fmt.Sprint(name, err), "cut off at 24 MB")
	}
}
