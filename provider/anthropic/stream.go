package anthropic

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"
	"github.com/tidwall/gjson"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/wire"
)

var stopReasons = map[string]helve.StopReason{
	"max_tokens": helve.Cut, "model_context_window_exceeded": helve.Cut, "pause_turn": helve.Paused,
}

// A draft is a reply that is still arriving. The SDK's own accumulator would
// turn broken arguments into {}, and the model could not be told of them.
type draft struct {
	blocks  []*draftBlock
	byIndex map[int64]*draftBlock
	usage   helve.Usage
	stop    string
	details string
	onDelta func(helve.Block)
}

type draftBlock struct {
	helve.Block
	streamed strings.Builder
}

var handlers = map[string]func(*draft, gjson.Result){
	"message_start":       func(d *draft, e gjson.Result) { d.count(e.Get("message.usage")) },
	"content_block_start": (*draft).start,
	"content_block_delta": (*draft).extend,
	"message_delta": func(d *draft, e gjson.Result) {
		d.stop, d.details = cmp.Or(e.Get("delta.stop_reason").Str, d.stop), e.Get("delta.stop_details.explanation").Str
		d.count(e.Get("usage"))
	},
}

func readReply(events ssestream.Decoder, onDelta func(helve.Block)) (helve.Message, error) {
	d := draft{byIndex: map[int64]*draftBlock{}, onDelta: onDelta}
	for events.Next() {
		data := string(events.Event().Data)
		event := gjson.Parse(data)
		kind := cmp.Or(event.Get("type").Str, events.Event().Type)
		if kind == "message_stop" {
			return d.finish()
		}
		if kind == "error" || event.Get("error").IsObject() {
			return helve.Message{}, wire.NewError(0, data)
		}
		if handle, known := handlers[kind]; known {
			if !gjson.Valid(data) {
				return helve.Message{}, fmt.Errorf("the server sent a damaged %s event", kind)
			}
			handle(&d, event)
		}
	}
	if err := events.Err(); err != nil {
		return helve.Message{}, fmt.Errorf("%w: %w", wire.ErrCutShort, err)
	}
	return helve.Message{}, wire.ErrCutShort
}

func (d *draft) start(event gjson.Result) {
	content := event.Get("content_block")
	field := func(name string) string { return content.Get(name).Str }
	b, known := map[string]helve.Block{
		"text":     {Type: helve.TextBlock},
		"thinking": {Type: helve.ThinkingBlock, Data: field("signature")},
		"tool_use": {Type: helve.CallBlock, ID: field("id"), Name: field("name"), Text: content.Get("input").Raw},
	}[field("type")]
	if !known {
		b = helve.Block{Type: helve.ThinkingBlock, Name: opaque, Data: content.Raw}
	}
	block := &draftBlock{Block: b}
	d.blocks, d.byIndex[event.Get("index").Int()] = append(d.blocks, block), block
	d.write(block, field("text")+field("thinking"))
}

func (d *draft) extend(event gjson.Result) {
	delta := event.Get("delta")
	if block := d.byIndex[event.Get("index").Int()]; block != nil && (block.Type != helve.ThinkingBlock || block.Name != opaque) {
		block.Data += delta.Get("signature").Str
		d.write(block, delta.Get("text").Str+delta.Get("thinking").Str+delta.Get("partial_json").Str)
	}
}

func (d *draft) write(block *draftBlock, piece string) {
	block.streamed.WriteString(piece)
	if piece != "" && block.Type != helve.CallBlock {
		d.onDelta(helve.Block{Type: block.Type, Text: piece})
	}
}

// count takes the counts that an event holds. They are running totals, and zero means unchanged.
func (d *draft) count(usage gjson.Result) {
	for name, count := range map[string]*int{
		"input_tokens": &d.usage.Input, "output_tokens": &d.usage.Output,
		"cache_read_input_tokens": &d.usage.CacheRead, "cache_creation_input_tokens": &d.usage.CacheWrite,
	} {
		*count = cmp.Or(int(usage.Get(name).Int()), *count)
	}
}

func (d *draft) finish() (helve.Message, error) {
	reply := helve.Message{Role: helve.Assistant, Stop: stopReasons[d.stop], Usage: d.usage}
	if d.stop == "refusal" || d.stop == "schema_enforcement_failed" {
		return reply, &wire.Refusal{Reason: cmp.Or(d.details, "the stop reason was "+d.stop)}
	}
	for _, b := range d.blocks {
		b.Text = cmp.Or(b.streamed.String(), b.Text)
		reply.Blocks = append(reply.Blocks, b.Block)
	}
	return reply, nil
}
