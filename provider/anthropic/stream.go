package anthropic

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/wire"
)

// A reader reads one reply. It keeps broken arguments as they came, so that the model can be told of them.
type reader struct {
	*wire.Draft
	byIndex map[int64]*wire.Part
}

func newReader(d *wire.Draft) wire.Reader { return &reader{d, map[int64]*wire.Part{}} }

func (r *reader) Event(kind string, event gjson.Result) (last bool, err error) {
	switch kind {
	case "message_start":
		r.count(event.Get("message.usage"))
	case "content_block_start":
		r.start(event.Get("index").Int(), event.Get("content_block"))
	case "content_block_delta":
		r.extend(event.Get("index").Int(), event.Get("delta"))
	case "message_delta":
		r.end(event.Get("delta"))
		r.count(event.Get("usage"))
	}
	return kind == "message_stop" || kind == wire.Done, nil
}

func (r *reader) Whole(body gjson.Result) (ok bool, err error) {
	content := body.Get("content")
	if content.Type == gjson.String {
		r.Add(helve.Block{Type: helve.TextBlock}).Write(content.Str)
	} else {
		for i, block := range content.Array() {
			r.start(int64(i), block)
		}
	}
	r.Stop = "end_turn"
	r.end(body)
	r.count(body.Get("usage"))
	return content.Exists(), nil
}

// Finish has nothing to do, because the blocks arrive in their order.
func (*reader) Finish() {}

func (r *reader) start(index int64, content gjson.Result) {
	var part *wire.Part
	switch content.Get("type").Str {
	case "text":
		part = r.Add(helve.Block{Type: helve.TextBlock})
		part.Write(wire.TextOf(content.Get("text")))
	case "thinking":
		part = r.Add(helve.Block{Type: helve.ThinkingBlock, Data: content.Get("signature").Str})
		part.Write(wire.TextOf(content.Get("thinking")))
	case "tool_use":
		part = r.startCall(index, content)
	default:
		r.Add(helve.Block{Type: helve.ThinkingBlock, Name: opaque, Data: content.Raw})
	}
	r.byIndex[index] = part
}

// startCall returns an earlier call if a gateway opens a block, with a new id, for each fragment of that call.
func (r *reader) startCall(index int64, content gjson.Result) *wire.Part {
	call := helve.Block{Type: helve.CallBlock, ID: content.Get("id").Str, Name: content.Get("name").Str}
	call.Text = content.Get("input").Raw
	if len(r.Parts) > 0 && wire.NoArguments(call.Text) {
		previous := r.Parts[len(r.Parts)-1]
		repeated := call.Name == previous.Name && previous == r.byIndex[index] && !previous.Whole()
		if previous.Type == helve.CallBlock && (call.Name == "" || repeated) {
			return previous
		}
	}
	return r.Add(call)
}

func (r *reader) extend(index int64, delta gjson.Result) {
	part, started := r.byIndex[index]
	if !started && delta.Get("text").Exists() {
		part = r.Add(helve.Block{Type: helve.TextBlock})
		r.byIndex[index] = part
	}
	if part == nil {
		return
	}
	if signature := delta.Get("signature").Str; signature != "" {
		part.Data += signature
		r.Count(len(part.Data)) // The whole is counted each time, because it is copied each time.
	}
	part.Write(wire.TextOf(delta.Get("text")) + wire.TextOf(delta.Get("thinking")) + delta.Get("partial_json").String())
}

func (r *reader) end(ending gjson.Result) {
	r.Stop = cmp.Or(ending.Get("stop_reason").Str, r.Stop)
	r.Explanation = cmp.Or(ending.Get("stop_details.explanation").Str, r.Explanation)
}

// count takes the counts that an event holds. They are running totals, and zero means unchanged.
func (r *reader) count(usage gjson.Result) {
	for name, count := range map[string]*int{
		"input_tokens": &r.Usage.Input, "output_tokens": &r.Usage.Output,
		"cache_read_input_tokens": &r.Usage.CacheRead, "cache_creation_input_tokens": &r.Usage.CacheWrite,
	} {
		*count = cmp.Or(int(usage.Get(name).Int()), *count)
	}
}
