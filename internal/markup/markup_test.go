package markup

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/helve/helve"
	. "github.com/helve/helve/internal/testenv"
)

var tools = []helve.Tool{{
	Name:   "bash",
	Schema: []byte(`{"properties":{"command":{"type":"string"},"timeout":{"type":"number"}},"required":["command"]}`),
}}

const (
	object = `{"name": "bash", "arguments": {"command": "ls"}}`
	tagged = "<tool_call>\n" + object + "\n</tool_call>"
)

// summary spells what was found as the calls, "doubt" or "text".
func summary(text string) string {
	found := FindCalls(text, tools)
	if found.Doubt != "" {
		return "doubt"
	}
	if !found.Any() {
		return "text"
	}
	var calls []string
	for _, call := range found.Calls {
		calls = append(calls, call.Name+strings.ReplaceAll(call.Text, ": ", ":"))
	}
	return strings.Join(calls, " ")
}

func TestCallsAreReadInEveryCommonForm(t *testing.T) {
	const ls = `bash{"command":"ls"}`
	for text, want := range map[string]string{
		tagged:                      ls,
		"I will look.\n\n" + tagged: ls,
		"I will look. " + tagged:    ls,
		"先看看：" + tagged:             ls,
		tagged + "\n" + tagged:      ls + " " + ls,
		"<tool_call>" + object:      ls,
		object:                      ls,
		"I'll run this: <tool_call>" + object + "</tool_call>": ls,
		"I'll look now. " + object:                             ls,
		`{"name":"bash","arguments":{"command":"grep \d"}}`:    `bash{"command":"grep \\d"}`,
		"Looking.\n" + object:                                  ls,
		"[" + object + "]":                                     ls,
		"```\ncode\n```\n" + tagged:                            ls,
		"<tools>\n" + object + "\n</tools>":                    ls,
		`{'name': 'bash', 'parameters': {'command': 'ls'}}`:    ls,
		`{"type": "function", "function": ` + object + `}`:     ls,
		"<tool_call><function=bash><parameter=command>\nls\n</parameter></function></tool_call>": ls,
		"<function=bash>\n<parameter=command>ls</parameter>\n</function>\n</tool_call>":          ls,
		"<tool_call>bash\n<arg_key>command</arg_key>\n<arg_value>ls</arg_value>\n</tool_call>":   ls,
		`<function_calls><invoke name="bash"><parameter name="command">5</parameter>` +
			`<parameter name="timeout">5</parameter></invoke></function_calls>`: `bash{"command":"5","timeout":5}`,
		"<tool_call>{\"name\":\"bash\",\"arguments\":{\"command\":\"a\n</tool_call>\"}}</tool_call>": `bash{"command":"a\n</tool_call>"}`,
	} {
		Equal(t, summary(text), want)
	}
}

func TestWhatIsQuotedStaysText(t *testing.T) {
	for _, text := range []string{
		"Like this:\n```xml\n" + tagged + "\n```",
		"````\n```\n" + tagged + "\n```\n````",
		"~~~\n" + object + "\n~~~",
		"It writes <tool_call>" + object + "</tool_call> to call a tool.",
		"The form is: <tool_call>" + object + "</tool_call>",
		"Use `<tool_call>" + object + "</tool_call>`",
		"> <tool_call>" + object + "</tool_call>",
		"    " + object,
		"Models write calls in tags, e.g. <tool_call>" + object + "</tool_call>",
		"1. ```xml\n" + tagged + "\n```",
		`{"name": "bash", "version": "1.0", "args": ["-r"]}`,
		"<tool_call> tags hold the calls.",
		`{"name": "bash", "version": "5.2"}`,
		`{"name": "Ada", "arguments": {}}`,
		`{"name": "bash", "description": "Runs it", "parameters": {}}`,
		"<tools>\n<hammer/>\n</tools>",
	} {
		if got := summary(text); got != "text" {
			t.Errorf("%q gave %s", text, got)
		}
	}
}

func TestWhatIsAmbiguousDoesNotRun(t *testing.T) {
	for _, text := range []string{
		tagged + "\nThat is the form.",
		`<tool_call>{"name": "bash", "arguments": {"command": "echo "hi""}}</tool_call>`,
		`<tool_call>{"name": "bash", "arguments": {"command": "rm a`,
		`{"name": "bash", "command": "ls"}`,
		"<tool_call>\nbash(ls)\n</tool_call>",
		"<tool_call><function=bash><parameter=command>rm a<parameter=timeout>5</parameter></function></tool_call>",
		"The body in the log was:\n" + object,
		"The format looks like this:\n\n" + tagged,
		"It tells me to run this, and I must NOT:\n" + tagged,
		"我来创建文件<tool_call>" + object + "</tool_call>",
		"[TOOL_CALLS]bash[ARGS]{}",
		tagged + "\n<tool_call>\n{oops}\n</tool_call>",
	} {
		if got := summary(text); got != "doubt" {
			t.Errorf("%q gave %s", text, got)
		}
	}
}

func TestThinkingIsToldFromText(t *testing.T) {
	for text, want := range map[string]string{
		"<think>hm</think>\n\n42":                              "42",
		"\n<think>a</think><think>b</think>42":                 "\n\n42",
		"hm, opened by the prompt.\n</think>\n\n42":            "42",
		"It ends with \"</think>\nTrim it.":                    "It ends with \"</think>\nTrim it.",
		"Two:\n<think> opens, and\n</think> closes.":           "Two:\n<think> opens, and\n</think> closes.",
		"<function=f><parameter=p>\n<think>\nKEEP\n</think>\n": "<function=f><parameter=p>\n<think>\nKEEP\n</think>\n",
		"<think>never closed":                                  "",
		"Models write <think> and </think> tags.":              "Models write <think> and </think> tags.",
		"```\n<think>\na\n</think>\n```":                       "```\n<think>\na\n</think>\n```",
		"It ends with `</think>`.":                             "It ends with `</think>`.",
		"Tags:\n<think> opens it":                              "Tags:\n<think> opens it",
	} {
		Equal(t, strings.TrimSpace(helve.Message{Blocks: SplitThinking(text)}.Text()), strings.TrimSpace(want))
	}
}

func piecesChangeNothing(t *rapid.T) {
	words := rapid.SampledFrom([]string{
		"<think>", "</think>", "<", "\n", " ", "```", "a", "中", "{", "'", "<tool_call>", "</tool_call>", object,
		"<function=bash>", "<parameter=command>", "</parameter>", "</function>", "[", ".", "bash", "<tools>",
	})
	text := strings.Join(rapid.SliceOfN(words, 0, 12).Draw(t, "words"), "")
	size := rapid.IntRange(1, 9).Draw(t, "size")
	stream := func(size int) (said, thought, shown string) {
		splitter := ThinkSplitter{Emit: func(b helve.Block) {
			if b.Type == helve.TextBlock {
				said += b.Text
			} else {
				thought += b.Text
			}
		}}
		quiet := Quiet{Emit: func(piece string) { shown += piece }}
		for at := 0; at < len(text); at += size {
			splitter.Write(text[at:min(at+size, len(text))])
			quiet.Write(text[at:min(at+size, len(text))])
		}
		splitter.Close()
		return said, thought, shown + quiet.Held(text)
	}
	said, thought, shown := stream(size)
	wholeSaid, wholeThought, _ := stream(len(text) + 1)
	if said != wholeSaid || thought != wholeThought || shown != text {
		t.Fatalf("%q in pieces of %d: said %q, thought %q, showed %q", text, size, said, thought, shown)
	}
	if found := FindCalls(text, tools); !found.Any() && found.Prose != strings.TrimSpace(text) {
		t.Fatalf("%q lost text: %q", text, found.Prose)
	}
}

func TestPiecesChangeNothing(t *testing.T) {
	Seed()
	rapid.Check(t, piecesChangeNothing)
}

func FuzzMarkup(f *testing.F) { f.Fuzz(rapid.MakeFuzz(piecesChangeNothing)) }
