package openai

import (
	"cmp"
	"encoding/json"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/catalog"
	"github.com/helve/helve/internal/history"
	"github.com/helve/helve/internal/wire"
)

// These name thinking blocks whose Data goes back in the field of the same name.
const (
	// extraContent is Gemini's signature for the call that follows it.
	extraContent = "extra_content"
	// reasoningDetails is OpenRouter's record of the thinking behind the whole message.
	reasoningDetails = "reasoning_details"
)

// lostSignature is what Gemini takes in place of a signature that it did not make.
const lostSignature = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`

func chatFields(c Config, r helve.Request, habits wire.Habits, hints wire.Hints) (fields wire.Object, first [][]byte) {
	fields = wire.Object{}
	// Reasoning models reject the old name, and Mistral the new one.
	if c.BaseURL != catalog.OpenAIURL && habits.Sends("max_tokens") {
		fields["max_tokens"] = r.MaxTokens
	} else if habits.Sends("max_completion_tokens") {
		fields["max_completion_tokens"] = r.MaxTokens
	}
	if habits.Sends("stream_options") {
		fields["stream_options"] = wire.Object{"include_usage": true}
	}
	if c.Effort != "" && habits.Sends("effort") {
		fields["reasoning_effort"] = c.Effort
	}
	if hints.StopAt != "" && habits.Sends("stop") {
		fields["stop"] = []string{hints.StopAt}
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

func chatMessages(m helve.Message, o history.Options) []wire.Object {
	if m.Role == helve.Assistant {
		return []wire.Object{chatReply(m, o)}
	}
	var messages, images []wire.Object
	for _, b := range m.Blocks {
		switch b.Type {
		case helve.ResultBlock:
			messages = append(messages, wire.Object{"role": "tool", "tool_call_id": b.ID, "content": b.Text})
		case helve.ImageBlock: // A tool message cannot hold one, so it follows as the user's.
			images = append(images, wire.Object{"type": "image_url", "image_url": wire.Object{"url": dataURL(b)}})
		}
	}
	if images != nil {
		words := wire.Object{"type": "text", "text": cmp.Or(m.Text(), "The images:")}
		return append(messages, wire.Object{"role": m.Role, "content": append([]wire.Object{words}, images...)})
	}
	if m.Text() != "" {
		return append(messages, wire.Object{"role": m.Role, "content": m.Text()})
	}
	return messages
}

func chatReply(m helve.Message, o history.Options) wire.Object {
	reply := wire.Object{"role": m.Role, "content": m.Text()}
	if o.FillThinking {
		reply["reasoning_content"] = ""
	}
	var calls []wire.Object
	signature := ""
	for _, b := range m.Blocks {
		switch {
		case b.Type == helve.CallBlock:
			// Gemini signs only the first call of a reply.
			if o.FillSignatures && calls == nil {
				signature = cmp.Or(signature, lostSignature)
			}
			call := wire.Object{"id": b.ID, "type": "function", "function": wire.Object{"name": b.Name, "arguments": b.Text}}
			if o.Sends(extraContent) && json.Valid([]byte(signature)) {
				call[extraContent] = json.RawMessage(signature)
			}
			calls, signature = append(calls, call), ""
			reply["tool_calls"] = calls
		case b.Type != helve.ThinkingBlock:
		case b.Name == extraContent:
			signature = b.Data
		case b.Name == reasoningDetails:
			if o.Sends(reasoningDetails) && json.Valid([]byte(b.Data)) {
				reply[reasoningDetails] = json.RawMessage(b.Data)
			}
		case o.Sends("reasoning_content"):
			reply["reasoning_content"] = b.Text
		}
	}
	return reply
}
