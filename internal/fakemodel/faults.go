package fakemodel

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

var (
	legalName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	// Pairs and escaped backslashes are matched too, so that only a lone half is 6 bytes long.
	surrogates = regexp.MustCompile(`(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|\\ud[89a-f]..`)
)

func bodyFault(r Request) string {
	if !json.Valid([]byte(r.Body)) || !utf8.ValidString(r.Body) ||
		slices.ContainsFunc(surrogates.FindAllString(r.Body, -1), func(s string) bool { return len(s) == 6 }) {
		return "the body is not valid JSON in UTF-8"
	}
	for _, tool := range r.Get("tools").Array() {
		if tool.Get("function").Exists() {
			tool = tool.Get("function")
		}
		schema := gjson.Parse(tool.Get("input_schema").Raw + tool.Get("parameters").Raw)
		if !legalName.MatchString(tool.Get("name").Str) || schema.Get("type").Str != "object" || schema.Get("[anyOf,oneOf,allOf]").Raw != "[]" {
			return "a tool has a bad name or schema"
		}
	}
	return ""
}

// binding is what a thinking block is bound to: all that came before it, cache marks aside.
func binding(r Request, messages int) string {
	parts := []string{r.Get("system.0.text").Raw, r.Get("tools").Raw}
	for _, m := range r.Get("messages").Array()[:messages] {
		parts = append(parts, m.Raw)
	}
	return WithoutCacheMarks(strings.Join(parts, ""))
}

// WithoutCacheMarks removes the only part of a request that may move.
func WithoutCacheMarks(body string) string {
	return strings.ReplaceAll(body, `"cache_control":{"type":"ephemeral"},`, "")
}

func messagesFault(r Request, signed map[string]string) string {
	messages := r.Get("messages").Array()
	if r.Get("max_tokens").Int() < 1 || len(messages)%2 == 0 || strings.Count(r.Body, `"cache_control":`) > 4 {
		return "max_tokens is missing, the history ends with the assistant, or there are too many cache marks"
	}
	var open []string
	seen := map[string]bool{}
	for i, m := range messages {
		blocks := m.Get("content").Array()
		if len(blocks) == 0 || m.Get("role").Str != []string{"user", "assistant"}[i%2] {
			return fmt.Sprintf("message %d is empty or out of turn", i)
		}
		answers := open
		open = nil
		for j, b := range blocks {
			switch kind, id := b.Get("type").Str, b.Get("id").Str; {
			case (kind == "tool_result") != (j < len(answers)) || j < len(answers) && b.Get("tool_use_id").Str != answers[j]:
				return "results must come first, in the order of their calls"
			case kind == "text" && strings.TrimSpace(b.Get("text").Str) == "":
				return "a text block is blank"
			case kind == "thinking" && signed[b.Get("signature").Str] != binding(r, i):
				return "a thinking block is bound to a different conversation"
			case kind == "tool_use" && (seen[id] || !legalName.MatchString(id) || !b.Get("input").IsObject()):
				return "a call needs a unique legal id, and an object as input"
			case kind == "tool_use":
				seen[id], open = true, append(open, id)
			}
		}
		if len(blocks) < len(answers) {
			return "a call has no result"
		}
	}
	return ""
}

func chatFault(r Request, _ map[string]string) string {
	var open []gjson.Result
	for _, m := range r.Get("messages").Array() {
		if m.Get("role").Str == "tool" && len(open) > 0 && open[0].Str == m.Get("tool_call_id").Str {
			open = open[1:]
		} else if m.Get("role").Str == "tool" || len(open) > 0 {
			return "calls and tool messages do not pair up"
		} else if open = m.Get("tool_calls.#.id").Array(); len(open) == 0 && m.Get("content").String() == "" {
			return "a message is empty"
		}
	}
	return ""
}

func responsesFault(r Request, _ map[string]string) string {
	if r.Get(`input.#(type=="function_call")#.call_id`).Raw != r.Get(`input.#(type=="function_call_output")#.call_id`).Raw {
		return "calls and outputs do not pair up"
	}
	for _, item := range r.Get(`input.#(type=="reasoning")#`).Array() {
		if !item.Get("encrypted_content").Exists() {
			return "a reasoning item was not stored"
		}
	}
	return ""
}
