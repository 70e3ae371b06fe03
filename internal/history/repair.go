// Package history turns a session as stored into one that model APIs accept.
package history

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/helve/helve"
)

const interrupted = "Error: This call was interrupted and its outcome is unknown. Check before you repeat it."

// A repairer remembers its work up to the last reply, and does not do that again. Its memory never changes a result.
type repairer struct {
	stored, repaired []helve.Message // both end with that reply
	open             []openCall      // its calls
	usedIDs          map[string]bool
}

// repair returns a valid history, whatever it is given: roles alternate from
// user to user, nothing is blank, text is UTF-8, and each call has a unique
// legal id and one result, first in the next message and in call order.
//
// It leaves its input alone. The repair of a longer session extends the repair
// of a shorter one, which keeps the prompt cache warm.
// It also returns how many of the messages are as they were the last time.
func (r *repairer) repair(messages []helve.Message) (repaired []helve.Message, unchanged int) {
	// Comparing is cheap: an unchanged message shares its strings with the remembered one.
	if r.usedIDs == nil || !slices.EqualFunc(r.stored, messages[:min(len(r.stored), len(messages))], func(a, b helve.Message) bool {
		return a.Role == b.Role && a.Origin == b.Origin && slices.Equal(a.Blocks, b.Blocks)
	}) {
		*r = repairer{usedIDs: map[string]bool{}}
	}
	unchanged = len(r.repaired)
	var said []helve.Block // the user's side since the last reply
	for i := len(r.stored); i < len(messages); i++ {
		if messages[i].Role != helve.Assistant {
			said = append(said, messages[i].Blocks...)
			continue
		}
		reply, calls := repairReply(messages[i], r.usedIDs)
		if !slices.ContainsFunc(reply.Blocks, func(b helve.Block) bool { return b.Type != helve.ThinkingBlock }) {
			continue
		}
		r.repaired, r.open, said = append(r.repaired, userSide(r.open, said), reply), calls, nil
		for _, m := range messages[len(r.stored) : i+1] {
			m.Blocks = slices.Clone(m.Blocks)
			r.stored = append(r.stored, m)
		}
	}
	return append(r.repaired, userSide(r.open, said)), unchanged
}

// openCall pairs the id that a call was stored with and the one that it is sent with.
type openCall struct{ stored, sent string }

func repairReply(m helve.Message, usedIDs map[string]bool) (helve.Message, []openCall) {
	var calls []openCall
	blocks := make([]helve.Block, 0, len(m.Blocks))
	for _, b := range m.Blocks {
		b.Text = validText(b.Text)
		if b.Type == helve.CallBlock {
			call := openCall{b.ID, freshID(b.ID, usedIDs)}
			calls = append(calls, call)
			b.ID, b.Name, b.Text = call.sent, cmp.Or(LegalName(b.Name), "unnamed"), validInput(b.Text)
		} else if b.Type != helve.ThinkingBlock && (b.Type != helve.TextBlock || blank(b.Text)) {
			continue
		}
		blocks = append(blocks, b)
	}
	m.Blocks = blocks
	return m, calls
}

func userSide(open []openCall, said []helve.Block) helve.Message {
	blocks := make([]helve.Block, 0, len(said))
	for _, call := range open {
		result := takeResult(said, call.stored)
		result[0].Text = validText(result[0].Text)
		if blank(result[0].Text) {
			result[0].Text = "(no output)"
		}
		for _, b := range result {
			b.ID = call.sent
			blocks = append(blocks, b)
		}
	}
	for _, b := range said {
		if b.Type == helve.ImageBlock && b.ID == "" {
			blocks = append(blocks, b)
		} else if (b.Type == helve.TextBlock || b.Type == helve.NoteBlock) && !blank(b.Text) {
			blocks = append(blocks, helve.Block{Type: helve.TextBlock, Text: validText(b.Text)})
		}
	}
	if len(blocks) == 0 {
		return helve.UserMessage("Continue.")
	}
	return helve.Message{Role: helve.User, Blocks: blocks}
}

// takeResult moves the first result for id, and its images, out of said.
func takeResult(said []helve.Block, id string) []helve.Block {
	start := slices.IndexFunc(said, func(b helve.Block) bool { return b.Type == helve.ResultBlock && b.ID == id })
	if start < 0 {
		return []helve.Block{{Type: helve.ResultBlock, Text: interrupted, IsError: true}}
	}
	end := start + 1
	for id != "" && end < len(said) && said[end].Type == helve.ImageBlock && said[end].ID == id {
		end++
	}
	result := slices.Clone(said[start:end])
	clear(said[start:end])
	return result
}

// LegalName fits a tool's name or a call's id to what every API accepts.
func LegalName(name string) string {
	name = strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, name)
	return name[:min(len(name), 64)]
}

func freshID(id string, used map[string]bool) string {
	id = LegalName(id)
	for n := len(used); id == "" || used[id]; n++ {
		id = fmt.Sprintf("call_%04d", n)
	}
	used[id] = true
	return id
}

// validInput returns a JSON object. Broken arguments become an empty one; their result says what was wrong.
func validInput(input string) string {
	if !strings.HasPrefix(strings.TrimSpace(input), "{") || !gjson.Valid(input) || tooDeep(input) {
		return "{}"
	}
	if !strings.Contains(input, `\ud`) && !strings.Contains(input, `\uD`) {
		return input
	}
	// Decoding replaces half a surrogate pair.
	decoder := json.NewDecoder(strings.NewReader(input))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil {
		return "{}"
	}
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// validText replaces each bad byte, as JSON does, so that a resumed session reads the same.
func validText(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return string([]rune(s))
}

func blank(s string) bool { return strings.TrimSpace(s) == "" }

// tooDeep reports whether encoding/json, which limits nesting, would refuse what gjson accepts.
func tooDeep(input string) bool {
	return strings.Count(input, "[")+strings.Count(input, "{") > 5000 && !json.Valid([]byte("[[[[["+input+"]]]]]"))
}
