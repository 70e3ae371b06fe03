package fakemodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

type object = map[string]any

type api struct {
	fault  func(r Request, signed map[string]string) string
	stream func(reply Reply, signature string, tokens int) string
}

var apis = map[string]api{
	"messages":    {messagesFault, MessagesStream},
	"completions": {chatFault, chatStream},
	"responses":   {responsesFault, responsesStream},
}

func encode(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func pieces(text string) []string {
	var all []string
	for piece := range slices.Chunk([]rune(text), max(9, len(text)/50)) {
		all = append(all, string(piece))
	}
	return all
}

type stream struct{ strings.Builder }

func (s *stream) event(kind string, fields object) {
	fields["type"] = kind
	fmt.Fprintf(s, "event: %s\ndata: %s\n\n", kind, encode(fields))
}

// MessagesStream is a reply as the Messages API streams it.
func MessagesStream(reply Reply, signature string, tokens int) string {
	var s stream
	s.event("message_start", object{"message": object{"id": "msg", "role": "assistant", "content": []any{}, "usage": object{"input_tokens": tokens, "output_tokens": 1}}})
	index := 0
	block := func(start object, kind, field, text string, more ...object) {
		s.event("content_block_start", object{"index": index, "content_block": start})
		for _, piece := range pieces(text) {
			s.event("content_block_delta", object{"index": index, "delta": object{"type": kind, field: piece}})
		}
		for _, delta := range more {
			s.event("content_block_delta", object{"index": index, "delta": delta})
		}
		s.event("content_block_stop", object{"index": index})
		index++
	}
	if reply.Thinking != "" {
		block(object{"type": "thinking", "thinking": ""}, "thinking_delta", "thinking", reply.Thinking, object{"type": "signature_delta", "signature": signature})
	}
	if reply.Text != "" {
		block(object{"type": "text", "text": ""}, "text_delta", "text", reply.Text)
	}
	stop := "end_turn"
	for _, c := range reply.Calls {
		block(object{"type": "tool_use", "id": c.ID, "name": c.Name, "input": object{}}, "input_json_delta", "partial_json", c.Input)
		stop = "tool_use"
	}
	if reply.Fault == "error" {
		s.event("error", object{"error": object{"type": "overloaded_error", "message": "Overloaded"}})
	} else if reply.Fault == "" {
		s.event("message_delta", object{"delta": object{"stop_reason": cmp.Or(reply.Stop, stop)}, "usage": object{"output_tokens": 20}})
		s.event("message_stop", object{})
	}
	return s.String()
}

func chatStream(reply Reply, _ string, tokens int) string {
	var s strings.Builder
	s.WriteString(": keep-alive\n\n")
	send := func(chunk object) { fmt.Fprintf(&s, "data: %s\n\n", encode(chunk)) }
	delta := func(d object) { send(object{"choices": []object{{"delta": d}}}) }
	for _, piece := range pieces(reply.Thinking) {
		delta(object{"reasoning_content": piece})
	}
	for _, piece := range pieces(reply.Text) {
		delta(object{"content": piece})
	}
	for i, c := range reply.Calls {
		delta(object{"tool_calls": []object{{"index": i, "id": c.ID, "function": object{"name": c.Name}}}})
		for _, piece := range pieces(c.Input) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}})
		}
	}
	if reply.Fault == "error" {
		send(object{"error": object{"message": "Overloaded"}})
	} else if reply.Fault == "" {
		finish := map[string]string{"max_tokens": "length", "refusal": "content_filter"}[reply.Stop]
		send(object{"choices": []object{{"delta": object{}, "finish_reason": cmp.Or(finish, "stop")}}})
		send(object{"choices": []object{}, "usage": object{"prompt_tokens": tokens, "completion_tokens": 20}})
		s.WriteString("data: [DONE]\n\n")
	}
	return s.String()
}

func responsesStream(reply Reply, signature string, tokens int) string {
	var s stream
	var output []object
	if reply.Thinking != "" {
		s.event("response.reasoning_summary_text.delta", object{"delta": reply.Thinking})
		output = append(output, object{"type": "reasoning", "id": "rs_1", "encrypted_content": signature, "summary": []object{{"type": "summary_text", "text": reply.Thinking}}})
	}
	if reply.Text != "" {
		s.event("response.output_text.delta", object{"delta": reply.Text})
		output = append(output, object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": reply.Text}}})
	}
	for _, c := range reply.Calls {
		output = append(output, object{"type": "function_call", "call_id": c.ID, "name": c.Name, "arguments": c.Input})
	}
	response := object{"output": output, "usage": object{"input_tokens": tokens, "output_tokens": 20}}
	if reason := map[string]string{"max_tokens": "max_output_tokens", "refusal": "content_filter"}[reply.Stop]; reason != "" {
		response["incomplete_details"] = object{"reason": reason}
		s.event("response.incomplete", object{"response": response})
	} else if reply.Fault == "error" {
		s.event("response.failed", object{"response": object{"error": object{"code": "server_error", "message": "Overloaded"}}})
	} else if reply.Fault == "" {
		s.event("response.completed", object{"response": response})
	}
	return s.String()
}
