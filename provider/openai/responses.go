package openai

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/wire"
)

var responses = dialect{
	path: "/responses", historyKey: "input", fields: responsesFields, encode: responsesItems, reader: responsesReader,
	optional: []wire.Optional{
		{Field: "reasoning.summary", Words: []string{"reasoning summaries"}}, {Field: "reasoning.effort"},
		{Field: "reasoning.encrypted_content", Words: []string{"'include'", `\"include\"`, "encrypted content is not supported"}},
	},
}

func responsesFields(c Config, r helve.Request, habits wire.Habits) (wire.Object, [][]byte) {
	// The history is helve's to keep, so reasoning must come back with the reply.
	fields := wire.Object{"store": false, "instructions": r.System, "max_output_tokens": max(r.MaxTokens, 16)}
	if habits.Sends("reasoning.encrypted_content") {
		fields["include"] = []string{"reasoning.encrypted_content"}
	}
	reasoning := wire.Object{}
	for name, value := range map[string]string{"summary": "auto", "effort": c.Effort} {
		if value != "" && habits.Sends("reasoning."+name) {
			reasoning[name], fields["reasoning"] = value, reasoning
		}
	}
	var tools []wire.Object
	for _, t := range r.Tools {
		tool := function(t)
		tool["type"], tool["strict"] = "function", false // strict would make every argument required
		tools = append(tools, tool)
		fields["tools"] = tools
	}
	return fields, nil
}

func responsesItems(m helve.Message) (items []wire.Object) {
	var content []wire.Object
	for _, b := range m.Blocks {
		var item wire.Object
		switch {
		case b.Type == helve.ThinkingBlock:
			_ = json.Unmarshal([]byte(b.Data), &item)
		case b.Type == helve.CallBlock:
			item = wire.Object{"type": "function_call", "call_id": b.ID, "name": b.Name, "arguments": b.Text}
		case b.Type == helve.ResultBlock:
			item = wire.Object{"type": "function_call_output", "call_id": b.ID, "output": b.Text}
		case m.Role == helve.Assistant:
			item = wire.Object{"type": "message", "role": m.Role, "content": []wire.Object{{"type": "output_text", "text": b.Text}}}
		case b.Type == helve.ImageBlock:
			content = append(content, wire.Object{"type": "input_image", "image_url": dataURL(b)})
		default:
			content = append(content, wire.Object{"type": "input_text", "text": b.Text})
		}
		if item != nil {
			items = append(items, item)
		}
	}
	if content != nil {
		items = append(items, wire.Object{"type": "message", "role": m.Role, "content": content})
	}
	return items
}

var responsesDeltas = map[string]helve.BlockType{
	"response.output_text.delta": helve.TextBlock, "response.reasoning_summary_text.delta": helve.ThinkingBlock, "response.reasoning_text.delta": helve.ThinkingBlock,
}

func responsesReader(onDelta func(helve.Block)) (func(gjson.Result) bool, func() (helve.Message, error)) {
	var final gjson.Result
	var items []gjson.Result
	take := func(event gjson.Result) bool {
		switch kind := event.Get("type").Str; kind {
		case "response.output_item.done":
			items = append(items, event.Get("item"))
		case "response.completed", "response.incomplete", "response.failed":
			final = event.Get("response")
			return true
		default:
			if block, ok := responsesDeltas[kind]; ok {
				onDelta(helve.Block{Type: block, Text: event.Get("delta").Str})
			}
		}
		return false
	}
	return take, func() (helve.Message, error) {
		if output := final.Get("output").Array(); len(output) > 0 {
			items = output
		}
		return responsesReply(final, items)
	}
}

func responsesReply(final gjson.Result, items []gjson.Result) (helve.Message, error) {
	if !final.Exists() {
		return helve.Message{}, wire.ErrCutShort
	}
	if final.Get("error").IsObject() {
		return helve.Message{}, wire.NewError(0, final.Get("{error}").Raw)
	}
	u := final.Get("usage")
	reply := helve.Message{Usage: usageOf(u.Get("input_tokens"), u.Get("input_tokens_details.cached_tokens"), u.Get("output_tokens"))}
	refusal := ""
	if reason := final.Get("incomplete_details.reason").Str; reason == "content_filter" {
		refusal = "a content filter stopped the reply"
	} else if reason != "" {
		reply.Stop = helve.Cut
	}
	for _, item := range items {
		joined := func(path string) string {
			var parts []string
			for _, part := range item.Get(path).Array() {
				parts = append(parts, part.Str)
			}
			return strings.Join(parts, "\n")
		}
		refusal = cmp.Or(joined("content.#.refusal"), refusal)
		switch kind := item.Get("type").Str; {
		case kind == "message":
			reply.Blocks = append(reply.Blocks, helve.Block{Type: helve.TextBlock, Text: joined("content.#.text")})
		case kind == "function_call":
			reply.Blocks = append(reply.Blocks, helve.Block{Type: helve.CallBlock, ID: item.Get("call_id").Str, Name: item.Get("name").Str, Text: item.Get("arguments").Str})
		case kind == "reasoning" && item.Get("encrypted_content").Str != "":
			// With its id, the server would want the ids of the items after it too.
			reply.Blocks = append(reply.Blocks, helve.Block{Type: helve.ThinkingBlock, Text: joined("summary.#.text"), Data: item.Get("{type,summary,encrypted_content}").Raw})
		}
	}
	if refusal != "" {
		return reply, &wire.Refusal{Reason: refusal}
	}
	return reply, nil
}
