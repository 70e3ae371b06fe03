package openai

import (
	"encoding/json"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/history"
	"github.com/helve/helve/internal/wire"
)

// leastOutputTokens is the lowest limit that the API takes.
const leastOutputTokens = 16

func responsesFields(c Config, r helve.Request, habits wire.Habits, _ wire.Hints) (wire.Object, [][]byte) {
	// The history is helve's to keep, so reasoning must come back with the reply.
	fields := wire.Object{"store": false, "instructions": r.System}
	if habits.Sends("reasoning.encrypted_content") {
		fields["include"] = []string{"reasoning.encrypted_content"}
	}
	if habits.Sends("max_output_tokens") {
		fields["max_output_tokens"] = max(r.MaxTokens, leastOutputTokens)
	}
	reasoning := wire.Object{}
	if habits.Sends("reasoning.summary") {
		reasoning["summary"] = "auto"
	}
	if c.Effort != "" && habits.Sends("effort") {
		reasoning["effort"] = c.Effort
	}
	if len(reasoning) > 0 && habits.Sends("reasoning") {
		fields["reasoning"] = reasoning
	}
	var tools []wire.Object
	for _, t := range r.Tools {
		tool := function(t)
		tool["type"], tool["strict"] = "function", false // Strict would make every argument required.
		tools = append(tools, tool)
		fields["tools"] = tools
	}
	return fields, nil
}

func responsesItems(m helve.Message, o history.Options) (items []wire.Object) {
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
			words := wire.Object{"type": "output_text", "text": b.Text}
			item = wire.Object{"type": "message", "role": m.Role, "content": []wire.Object{words}}
			if b.Name != "" && o.Sends("phase") {
				item["phase"] = b.Name
			}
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
