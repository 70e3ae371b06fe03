package wire_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/helve/helve"
	fake "github.com/helve/helve/internal/fakemodel"
	. "github.com/helve/helve/internal/testenv"
	"github.com/helve/helve/internal/wire"
)

func TestEveryWordingOfAnOverflowIsOne(t *testing.T) {
	for words, want := range map[string]int{
		"prompt is too long: 210000 tokens > 200000 maximum":                                  200000,
		"Your request exceeded model token limit: 262144":                                     262144,
		"This model's maximum context length is 32768 tokens. However, you requested 40000":   32768,
		`{"error":{"message":"the request exceeds the available context size","n_ctx":4096}}`: 4096,
		"request (9000 tokens) exceeds the available context size (8192 tokens)":              8192,
		"invalid params, context window exceeds limit (2013)":                                 0,
		"Prompt too long":           0,
		"Prompt exceeds max length": 0,
		"The input token count (26100) exceeds the maximum number of tokens allowed (25000).": 25000,
		"This model's maximum prompt length is 131072 but the request contains 140000":        131072,
		"Input is too long for requested model.":                                              0,
		"prompt token count of 140000 exceeds the limit of 128000":                            128000,
		"Please reduce the length of the messages or completion.":                             0,
		"Input length 9 exceeds the maximum allowed input length of 131,072 tokens.":          131072,
	} {
		k := newTalk(t, "chat", "m", fake.Reply{Status: 400, Text: words})
		_, err := k.agent.Model.Generate(t.Context(), helve.Request{})
		window, ok := wire.Overflow(err)
		Equal(t, fmt.Sprint(words, window, ok), fmt.Sprint(words, want, true))
	}
}

func TestAnOutageIsWaitedOutOnceTheEndpointHasAnswered(t *testing.T) {
	down := slices.Repeat([]fake.Reply{{Status: 503, Text: "no healthy upstream behind the load balancer"}}, 8)
	Contains(t, newTalk(t, "chat", "m", down...).say(), "error: ", "503")
	k := newTalk(t, "chat", "m", slices.Concat([]fake.Reply{look}, down, []fake.Reply{fake.Say("ok")})...)
	Equal(t, k.say(), "ok")

	k.refusing(529, "Overloaded", holds(""))
	Contains(t, k.say(), "Overloaded", "outage_timeout")
}

func TestWhatWillNotPassIsNotRetried(t *testing.T) {
	for _, reply := range []fake.Reply{
		{Status: 429, Text: "Your account balance is insufficient"},
		{Status: 429, Raw: `{"error":{"code":"1308","message":"Usage reached"}}`},
		{Status: 429, Text: "Slow down", RetryAfter: "3600"},
		{Status: 402, Text: "Payment required"},
		events(`{"type":"response.failed","response":{"error":{"code":"bio_policy","message":"No"}}}`),
	} {
		k := newTalk(t, "responses", "m", look, reply, fake.Say("ok"))
		Contains(t, k.say(), "error: ")
	}
}

func TestWhatMayPassIsRetriedWhateverElseItMentions(t *testing.T) {
	for words, status := range map[string]int{
		"error parsing tool call: raw='self.balance = 0; context_length = 0":   500,
		"Rate limit reached. Top up your balance to raise it. Try again in 1s": 429,
		"No available API key in the pool":                                     503,
		"ThrottlingException":                                                  400,
	} {
		k := newTalk(t, "chat", "m", look, fake.Reply{Status: status, Text: words}, fake.Say("ok"))
		Equal(t, k.say(), "ok")
	}
}

func TestARefusedLimitIsLowered(t *testing.T) {
	for _, api := range apis {
		for words, want := range map[string]int64{
			"max_tokens: 32000 > 8192, which is the maximum for claude-3-5-sonnet-20241022":              8192,
			"model does not support max tokens > 8,192 (2013)":                                           8192,
			"`max_tokens` must be less than or equal to `8192`, which is less than the `context_window`": 8192,
			"the output token limit is too high":                                                         8000,
		} {
			limit := func(r fake.Request) int64 { return r.Get("[max_tokens,max_output_tokens].0").Int() }
			k := newTalk(t, api, "claude-sonnet-5-6")
			k.refusing(400, words, func(r fake.Request) bool { return limit(r) > 8192 })
			Equal(t, k.say(), "ok")
			Equal(t, limit(k.Requests()[0]), 32_000)
			Equal(t, limit(k.Last()), want)
		}
	}
}

func TestAFieldThatIsRefusedIsLeftOutForGood(t *testing.T) {
	for api, fields := range map[string][]string{
		"messages":  {"temperature", "eager_input_streaming", "thinking", "cache_control"},
		"chat":      {"temperature", "prompt_cache_key"},
		"responses": {"temperature", "prompt_cache_key", "include", "reasoning"},
	} {
		for _, field := range fields {
			k := newTalk(t, api, "anthropic/claude-sonnet-5.6")
			k.refusing(400, "Unsupported parameter: "+field, holds(`"`+field+`":`))
			Equal(t, k.say(), "ok")
			before := len(k.Requests())
			Equal(t, k.say(), "ok")
			Equal(t, before > 1 && len(k.Requests()) == before+1, true)
		}
	}
}

func TestAStrictTemplateGetsShortIDsAndAReplyAfterEachResult(t *testing.T) {
	k := newTalk(t, "chat", "m", look)
	k.result.Images = []helve.Block{image("SHOT")}
	k.Improvise(0, func(r fake.Request) fake.Reply {
		if !regexp.MustCompile(`"tool_call_id":"[a-zA-Z0-9]{9}"`).MatchString(r.Body) {
			return fake.Reply{Status: 400, Text: "Tool call id was id_1_0 but must be a-z, A-Z, 0-9, with a length of 9."}
		}
		if strings.Contains(r.Get("messages.#.role").Raw, `"tool","user"`) {
			return fake.Reply{Status: 500, Text: "Conversation roles must alternate"}
		}
		return fake.Say("ok")
	})
	Equal(t, k.say(), "ok")
	Contains(t, k.Last().Body, "SHOT")
}

func TestImagesOfAFailedResultFollowAllTheResults(t *testing.T) {
	k := newTalk(t, "messages", "m", fake.Reply{Calls: slices.Repeat(look.Calls, 2)}, fake.Say("ok"))
	k.result = helve.Result{IsError: true, Images: []helve.Block{image("SHOT")}}
	Equal(t, k.say(), "ok")
	Equal(t, k.Last().Get("messages.2.content.#.type").Raw, `["tool_result","tool_result","image","image"]`)
}

func TestALimitOnImagesCostsTheOldest(t *testing.T) {
	for _, api := range apis {
		for words, status := range map[string]int{"At most 2 images may be provided": 400, "Too many images": 400, "Too large": 413} {
			k := newTalk(t, api, "m")
			k.refusing(status, words, func(r fake.Request) bool { return strings.Count(r.Body, "SHOT") > 2 })
			for i := range 5 {
				Equal(t, k.say(image(fmt.Sprint("SHOT", i, strings.Repeat("A", 5000)))), "ok")
				Contains(t, k.Last().Body, fmt.Sprint("SHOT", i))
			}
			Contains(t, k.Last().Body, "!SHOT2", "image was left out")
		}
	}
}

func TestOneRefusedImageCostsNoOther(t *testing.T) {
	k := newTalk(t, "messages", "m")
	k.refusing(400, "image exceeds 1 MB maximum", holds("HUGEHUGE"))
	Equal(t, k.say(image("OLD"))+k.say(image("HUGEHUGE"))+k.say(image("NEW")), "okokok")
	Contains(t, k.Last().Body, "OLD", "NEW", "the server refused it")

	k = newTalk(t, "chat", "m")
	k.refusing(400, "Could not process image", holds("BROKEN"))
	Equal(t, k.say(image("BROKEN"))+k.say(image("NEW")), "okok")
	Contains(t, k.Last().Body, "NEW")
}

func TestAPassingFaultDoesNotTurnImagesOff(t *testing.T) {
	for words, status := range map[string]int{"The image service failed": 500, "Image workers are temporarily busy": 400} {
		k := newTalk(t, "chat", "m", fake.Reply{Status: status, Text: words}, fake.Say("ok"))
		Equal(t, k.say(image("SHOT")), "ok")
		Contains(t, k.Last().Body, "SHOT")
	}
	k := newTalk(t, "chat", "m")
	k.refusing(500, "image input is not supported", holds("SHOT"))
	Equal(t, k.say(image("SHOT")), "ok")
}

func TestThinkingGoesBackToItsServerAcrossModelsAndToNoOther(t *testing.T) {
	thoughtful := fake.Reply{Thinking: "a thought", Calls: look.Calls}
	k := newTalk(t, "chat", "deepseek-flash", thoughtful, fake.Say("ok"), fake.Say("ok"))
	k.say()
	k.agent.Model = modelAt(k.URL, "chat", "deepseek-v4-pro")
	k.say()
	Contains(t, k.Last().Body, `"reasoning_content":"a thought"`)

	other := newTalk(t, "chat", "deepseek-flash")
	other.session = k.session
	other.refusing(400, "The reasoning_content must be passed back", func(r fake.Request) bool { return !holds("reasoning_content")(r) })
	Equal(t, other.say(), "ok")
	Contains(t, other.Last().Body, `"reasoning_content":""`, "!a thought")
}

func TestALostSignatureGetsItsStandIn(t *testing.T) {
	k := newTalk(t, "chat", "m", look)
	k.refusing(400, "Function call is missing a thought_signature", func(r fake.Request) bool {
		return r.Get("messages.1.tool_calls.0.extra_content.google.thought_signature").Str != "skip_thought_signature_validator"
	})
	Equal(t, k.say(), "ok")
}

func TestThinkingThatCannotBeModifiedIsDropped(t *testing.T) {
	k := newTalk(t, "messages", "claude-sonnet-5-6", fake.Reply{Thinking: "hm", Calls: look.Calls})
	k.refusing(400, "`thinking` blocks cannot be modified", holds(`"signature"`))
	Equal(t, k.say(), "ok")
	Contains(t, k.Last().Body, `"adaptive"`)
}

func TestReasoningDetailsAndPhaseGoBack(t *testing.T) {
	detail := func(fields string) string { return `{"choices":[{"delta":{"reasoning_details":[{` + fields + `}]}}]}` }
	k := newTalk(t, "chat", "m", events(
		detail(`"type":"reasoning.text","text":"Look ","signature":""`),
		detail(`"type":"reasoning.text","text":"first.","signature":"s"`),
		detail(`"type":"reasoning.encrypted","data":"sealed"`),
		fragment("a", "look", wanted), chatEnd), fake.Say("ok"))
	k.say()
	Equal(t, k.Last().Get("messages.1.reasoning_details").Raw,
		`[{"signature":"s","text":"Look first.","type":"reasoning.text"},{"data":"sealed","type":"reasoning.encrypted"}]`)
	Equal(t, k.Last().Get("prompt_cache_key").Raw, k.Requests()[0].Get("prompt_cache_key").Raw)

	k = newTalk(t, "responses", "m", fake.Reply{Raw: `{"output":[{"type":"message","phase":"commentary","content":"Soon."}]}`}, fake.Say("ok"))
	Equal(t, k.say(), "ok")
	Equal(t, k.Last().Get("input.1.phase").Str, "commentary")
}
