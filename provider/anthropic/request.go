package anthropic

import (
	"encoding/json"
	"slices"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/history"
	"github.com/helve/helve/internal/wire"
)

const (
	// opaque names a thinking block whose Data is a whole block of a type that helve only hands back.
	opaque = "opaque"
	// markedMessages reaches back to the end of the previous request, because a mark looks back only 20 blocks.
	markedMessages = 3
)

var cacheMark = wire.Object{"type": "ephemeral"}

// A writer writes the requests of one endpoint.
type writer struct {
	Config
	claude  bool
	encoder history.Encoder
}

func (w *writer) body(r helve.Request, habits wire.Habits, hints wire.Hints) wire.Body {
	fields := wire.Object{"model": w.Model, "stream": true, "max_tokens": r.MaxTokens}
	marks := 0
	if habits.Sends("cache_control") {
		marks = markedMessages
	}
	if r.System != "" {
		system := wire.Object{"type": "text", "text": r.System}
		if marks > 0 {
			system["cache_control"] = cacheMark
		}
		fields["system"] = []wire.Object{system}
	}
	if len(r.Tools) > 0 {
		fields["tools"] = w.tools(r.Tools, habits)
	}
	if w.claude && habits.Sends("thinking") {
		// Without a display, the model's narration between calls arrives empty.
		fields["thinking"] = wire.Object{"type": "adaptive", "display": "summarized"}
	}
	if w.Effort != "" && habits.Sends("effort") {
		fields["output_config"] = wire.Object{"effort": w.Effort}
	}
	if w.Temperature != nil && habits.Sends("temperature") {
		fields["temperature"] = *w.Temperature
	}
	if hints.OneCall && len(r.Tools) > 0 && habits.Sends("parallel_tool_calls") {
		choice := wire.Object{"type": "auto", "disable_parallel_tool_use": true}
		if hints.MustCall {
			choice["type"] = "any"
		}
		fields["tool_choice"] = choice
	}
	if hints.StopAt != "" && habits.Sends("stop") {
		fields["stop_sequences"] = []string{hints.StopAt}
	}
	messages, origin := w.encoder.History(r, habits.Options, marks)
	return wire.NewBody(fields, "messages", messages, origin)
}

func (w *writer) tools(tools []helve.Tool, habits wire.Habits) []wire.Object {
	described := make([]wire.Object, len(tools))
	for i, t := range tools {
		described[i] = wire.Object{"name": t.Name, "description": t.Description, "input_schema": wire.Schema(t)}
		// Otherwise the stream is silent for as long as a large file takes to write.
		if w.claude && habits.Sends("eager_input_streaming") {
			described[i]["eager_input_streaming"] = true
		}
	}
	return described
}

func encode(m helve.Message, o history.Options, marked bool) []byte {
	var content []any
	var last wire.Object
	thinks := slices.ContainsFunc(m.Blocks, func(b helve.Block) bool { return b.Type == helve.ThinkingBlock })
	if o.FillThinking && m.Role == helve.Assistant && !thinks {
		content = append(content, encoders[helve.ThinkingBlock](helve.Block{}))
	}
	for _, b := range m.Blocks {
		switch {
		case b.Type == helve.ThinkingBlock && b.Name == opaque:
			if json.Valid([]byte(b.Data)) {
				content = append(content, json.RawMessage(b.Data))
			}
		case b.Type == helve.ImageBlock && b.ID != "":
			last["content"] = append(last["content"].([]wire.Object), encoders[b.Type](b))
		default:
			last = encoders[b.Type](b)
			content = append(content, last)
		}
	}
	if marked {
		last["cache_control"] = cacheMark
	}
	return wire.Marshal(wire.Object{"role": m.Role, "content": content})
}

var encoders = map[helve.BlockType]func(helve.Block) wire.Object{
	helve.TextBlock: textBlock,
	helve.ThinkingBlock: func(b helve.Block) wire.Object {
		return wire.Object{"type": "thinking", "thinking": b.Text, "signature": b.Data}
	},
	helve.CallBlock: func(b helve.Block) wire.Object {
		return wire.Object{"type": "tool_use", "id": b.ID, "name": b.Name, "input": json.RawMessage(b.Text)}
	},
	helve.ResultBlock: func(b helve.Block) wire.Object {
		result := wire.Object{"type": "tool_result", "tool_use_id": b.ID, "content": []wire.Object{textBlock(b)}}
		if b.IsError {
			result["is_error"] = true
		}
		return result
	},
	helve.ImageBlock: func(b helve.Block) wire.Object {
		return wire.Object{"type": "image", "source": wire.Object{"type": "base64", "media_type": b.Name, "data": b.Data}}
	},
}

func textBlock(b helve.Block) wire.Object { return wire.Object{"type": "text", "text": b.Text} }
