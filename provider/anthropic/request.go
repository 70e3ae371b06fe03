package anthropic

import (
	"cmp"
	"encoding/json"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/wire"
)

// opaque names a thinking block whose Data is a whole block of a type that helve only hands back.
const opaque = "opaque"

// optionalFields lists those that requests hold and can do without.
func optionalFields(c Config) []wire.Optional {
	fields := []wire.Optional{{Field: "cache_control", Words: []string{"prompt caching"}}}
	if c.Effort != "" {
		fields = append(fields, wire.Optional{Field: "output_config", Words: []string{"effort"}})
	}
	if c.BaseURL == officialURL {
		fields = append(fields, wire.Optional{Field: "thinking", Words: []string{"adaptive"}})
	}
	return fields
}

var cacheMark = wire.Object{"type": "ephemeral"}

// request returns the body's fields, its encoded messages, and the Origin for the reply.
func (m *model) request(r helve.Request, habits wire.Habits) (fields wire.Object, messages [][]byte, origin string) {
	caches := habits.Sends("cache_control")
	fields = wire.Object{"model": m.Model, "stream": true, "max_tokens": min(m.MaxTokens, cmp.Or(r.MaxTokens, m.MaxTokens))}
	if r.System != "" {
		system := wire.Object{"type": "text", "text": r.System}
		if caches {
			system["cache_control"] = cacheMark
		}
		fields["system"] = []wire.Object{system}
	}
	if len(r.Tools) > 0 {
		tools := make([]wire.Object, len(r.Tools))
		for i, t := range r.Tools {
			tools[i] = wire.Object{"name": t.Name, "description": t.Description, "input_schema": wire.Schema(t)}
		}
		fields["tools"] = tools
	}
	if m.BaseURL == officialURL && habits.Sends("thinking") {
		// Without a display, the model's narration between calls arrives empty.
		fields["thinking"] = wire.Object{"type": "adaptive", "display": "summarized"}
	}
	if m.Effort != "" && habits.Sends("output_config") {
		fields["output_config"] = wire.Object{"effort": m.Effort}
	}

	messages, recent, origin := m.encoder.History(r, habits.Options)
	// A mark looks back only 20 blocks, so the end of the previous request keeps one too.
	for i, m := range recent {
		if caches && m.Role == helve.User {
			messages[len(messages)-len(recent)+i] = encode(m, true)
		}
	}
	return fields, messages, origin
}

func encode(m helve.Message, marked bool) []byte {
	var content []any
	var last wire.Object
	for _, b := range m.Blocks {
		if b.Type == helve.ThinkingBlock && b.Name == opaque {
			if json.Valid([]byte(b.Data)) {
				content = append(content, json.RawMessage(b.Data))
			}
		} else if b.Type == helve.ImageBlock && b.ID != "" {
			last["content"] = append(last["content"].([]wire.Object), encoders[b.Type](b))
		} else {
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
