package openai

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/wire"
)

// extraContent names a thinking block whose Data is Gemini's signature for the call that follows it.
const extraContent = "extra_content"

var chat = dialect{
	path: "/chat/completions", historyKey: "messages", fields: chatFields, encode: chatMessages, reader: chatReader,
	optional: []wire.Optional{
		{Field: "stream_options", Words: []string{"include_usage"}}, {Field: "reasoning_effort"}, {Field: "reasoning_content"},
		{Field: "max_tokens"}, {Field: "max_completion_tokens"},
	},
}

func chatFields(c Config, r helve.Request, habits wire.Habits) (fields wire.Object, first [][]byte) {
	fields = wire.Object{}
	// Reasoning models reject the old name, and Mistral the new one.
	if c.BaseURL != officialURL && habits.Sends("max_tokens") {
		fields["max_tokens"] = r.MaxTokens
	} else if habits.Sends("max_completion_tokens") {
		fields["max_completion_tokens"] = r.MaxTokens
	}
	if habits.Sends("stream_options") {
		fields["stream_options"] = wire.Object{"include_usage": true}
	}
	if c.Effort != "" && habits.Sends("reasoning_effort") {
		fields["reasoning_effort"] = c.Effort
	}
	var tools []wire.Object
	for _, t := range r.Tools {
		tools = append(tools, wire.Object{"type": "function", "function": function(t)})
		fields["tools"] = tools
	}
	if r.System != "" {
		first = append(first, wire.Marshal(wire.Object{"role": "system", "content": r.System}))
	}
	return fields, first
}

func chatMessages(m helve.Message) (messages []wire.Object) {
	own := wire.Object{"role": m.Role, "content": m.Text()}
	var calls, images []wire.Object
	for i, b := range m.Blocks {
		switch b.Type {
		case helve.ResultBlock:
			messages = append(messages, wire.Object{"role": "tool", "tool_call_id": b.ID, "content": b.Text})
		case helve.ImageBlock: // a tool message cannot hold one, so it follows as the user's
			images = append(images, wire.Object{"type": "image_url", "image_url": wire.Object{"url": dataURL(b)}})
			own["content"] = append([]wire.Object{{"type": "text", "text": cmp.Or(m.Text(), "The images:")}}, images...)
		case helve.ThinkingBlock:
			if b.Name != extraContent {
				own["reasoning_content"] = b.Text
			}
		case helve.CallBlock:
			call := wire.Object{"id": b.ID, "type": "function", "function": wire.Object{"name": b.Name, "arguments": b.Text}}
			if before := m.Blocks[max(i-1, 0)]; before.Name == extraContent && gjson.Valid(before.Data) {
				call[extraContent] = json.RawMessage(before.Data)
			}
			calls = append(calls, call)
			own["tool_calls"] = calls
		}
	}
	if m.Text() == "" && calls == nil && images == nil {
		return messages
	}
	return append(messages, own)
}

type chatCall struct {
	index           int64
	id, name, extra string
	arguments       strings.Builder
}

type chatDraft struct {
	onDelta                 func(helve.Block)
	thinking, text, refusal strings.Builder
	calls                   []*chatCall
	finish                  string
	usage                   helve.Usage
}

func chatReader(onDelta func(helve.Block)) (func(gjson.Result) bool, func() (helve.Message, error)) {
	d := &chatDraft{onDelta: onDelta}
	return d.take, d.reply
}

func (d *chatDraft) take(chunk gjson.Result) bool {
	if chunk.Get("done").Bool() {
		d.finish = cmp.Or(d.finish, "stop")
		return true
	}
	if u := chunk.Get("usage"); u.IsObject() {
		d.usage = usageOf(u.Get("prompt_tokens"), u.Get("[prompt_tokens_details.cached_tokens,prompt_cache_hit_tokens].0"), u.Get("completion_tokens"))
	}
	delta := chunk.Get("choices.0.delta")
	d.finish = cmp.Or(chunk.Get("choices.0.finish_reason").Str, d.finish)
	d.write(&d.thinking, helve.ThinkingBlock, cmp.Or(delta.Get("reasoning_content").Str, delta.Get("reasoning").Str))
	d.write(&d.text, helve.TextBlock, delta.Get("content").Str)
	d.refusal.WriteString(delta.Get("refusal").Str)
	for _, piece := range delta.Get("tool_calls").Array() {
		call := d.callFor(piece)
		call.id, call.name = cmp.Or(call.id, piece.Get("id").Str), cmp.Or(call.name, piece.Get("function.name").Str)
		call.extra = cmp.Or(piece.Get(extraContent).Raw, call.extra)
		call.arguments.WriteString(piece.Get("function.arguments").String())
	}
	return false
}

func (d *chatDraft) write(into *strings.Builder, kind helve.BlockType, piece string) {
	if into.WriteString(piece); piece != "" {
		d.onDelta(helve.Block{Type: kind, Text: piece})
	}
}

// callFor finds the call that a piece belongs to. An index may be missing or
// always 0, and an id missing or repeated, so a new id or a name after whole arguments starts a new call.
func (d *chatDraft) callFor(piece gjson.Result) *chatCall {
	index, id := piece.Get("index"), piece.Get("id").Str
	for _, call := range slices.Backward(d.calls) {
		if index.Type == gjson.Number && call.index != index.Int() || id != "" && call.id != "" && id != call.id {
			continue
		}
		if name := piece.Get("function.name").Str; name == "" || call.name == "" || name == call.name && !gjson.Valid(call.arguments.String()) {
			return call
		}
		break
	}
	d.calls = append(d.calls, &chatCall{index: index.Int()})
	return d.calls[len(d.calls)-1]
}

func (d *chatDraft) reply() (helve.Message, error) {
	reply := helve.Message{Usage: d.usage}
	switch {
	case d.finish == "" || d.finish == "error":
		return reply, wire.ErrCutShort
	case d.finish == "content_filter" || d.refusal.Len() > 0:
		return reply, &wire.Refusal{Reason: cmp.Or(d.refusal.String(), "a content filter stopped the reply")}
	case d.finish == "length":
		reply.Stop = helve.Cut
	}
	if d.thinking.Len() > 0 {
		reply.Blocks = append(reply.Blocks, helve.Block{Type: helve.ThinkingBlock, Text: d.thinking.String()})
	}
	if d.text.Len() > 0 {
		reply.Blocks = append(reply.Blocks, helve.Block{Type: helve.TextBlock, Text: d.text.String()})
	}
	for _, call := range d.calls {
		if call.extra != "" {
			reply.Blocks = append(reply.Blocks, helve.Block{Type: helve.ThinkingBlock, Name: extraContent, Data: call.extra})
		}
		reply.Blocks = append(reply.Blocks, helve.Block{Type: helve.CallBlock, ID: call.id, Name: call.name, Text: call.arguments.String()})
	}
	return reply, nil
}
