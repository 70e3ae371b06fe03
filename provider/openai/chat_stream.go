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

// These are what a kept item and a field of one count for by themselves, so that endless empty ones reach the limit too.
const entrySize, fieldSize = 1000, 100

type chatReader struct {
	*wire.Draft
	thinking, text *wire.Part
	refusal        strings.Builder
	details        []*detail
	signatures     map[*wire.Part]string
}

// A detail is one entry of reasoning_details. Its words arrive in pieces, and must go back whole.
type detail struct {
	fields wire.Object
	// wordsKey is "text" or "summary".
	identity, wordsKey string
	words              strings.Builder
}

func newChatReader(d *wire.Draft) wire.Reader {
	return &chatReader{Draft: d, signatures: map[*wire.Part]string{}}
}

func (r *chatReader) Event(kind string, chunk gjson.Result) (last bool, err error) {
	if usage := chunk.Get("usage"); usage.IsObject() {
		r.Usage = usageOf(usage)
	}
	choice := chunk.Get("choices.0")
	if choice.Get("error").IsObject() {
		return false, wire.NewError(0, choice.Get("{error}").Raw)
	}
	r.Stop = cmp.Or(choice.Get("finish_reason").Str, r.Stop)
	delta := choice.Get("delta")
	// Some servers stream one whole message, and others repeat it after its pieces.
	if !delta.Exists() && len(r.Parts) == 0 {
		delta = choice.Get("message")
	}
	r.take(delta)
	pieces := delta.Get("tool_calls").Array()
	older := delta.Get("function_call")
	if len(pieces) == 0 && older.Get("name").Str+older.Get("arguments").Str != "" {
		pieces = append(pieces, delta.Get(`{"function":function_call}`))
	}
	for _, piece := range pieces {
		f := fragmentOf(piece)
		call := r.CallFor(f)
		call.Write(f.Arguments)
		r.sign(call, piece)
	}
	return kind == wire.Done, nil
}

func (r *chatReader) Whole(body gjson.Result) (ok bool, err error) {
	r.Stop = "stop"
	_, err = r.Event("", body)
	return body.Get("choices").IsArray(), err
}

func fragmentOf(piece gjson.Result) wire.Fragment {
	return wire.Fragment{
		Index:     piece.Get("index"),
		ID:        piece.Get("id").Str,
		Name:      piece.Get("function.name").Str,
		Arguments: piece.Get("function.arguments").String(),
	}
}

func (r *chatReader) sign(call *wire.Part, piece gjson.Result) {
	if signature := piece.Get(extraContent); signature.IsObject() {
		r.signatures[call] = strings.Clone(signature.Raw)
		r.Count(len(signature.Raw))
	}
}

// take reads all of a delta but its calls.
func (r *chatReader) take(delta gjson.Result) {
	r.write(&r.thinking, helve.ThinkingBlock, cmp.Or(delta.Get("reasoning_content").Str, delta.Get("reasoning").Str))
	for _, part := range delta.Get("content").Array() {
		if part.Get("type").Str == "thinking" {
			r.write(&r.thinking, helve.ThinkingBlock, wire.TextOf(part.Get("thinking")))
		} else {
			r.write(&r.text, helve.TextBlock, wire.TextOf(part))
		}
	}
	r.refusal.WriteString(delta.Get("refusal").Str)
	r.Count(len(delta.Get("refusal").Str))
	for _, piece := range delta.Get(reasoningDetails).Array() {
		r.addDetail(piece)
	}
}

func (r *chatReader) write(part **wire.Part, kind helve.BlockType, piece string) {
	if piece == "" {
		return
	}
	if *part == nil {
		*part = r.Add(helve.Block{Type: kind})
	}
	(*part).Write(piece)
}

// addDetail joins a piece to the entry before it if it is more of that. Encrypted entries always stand alone.
func (r *chatReader) addDetail(piece gjson.Result) {
	wordsKey := strings.TrimPrefix(piece.Get("type").Str, "reasoning.")
	identity := piece.Get("[type,index]").Raw
	if wordsKey != "text" && wordsKey != "summary" {
		wordsKey = ""
	}
	if wordsKey == "" || len(r.details) == 0 || r.details[len(r.details)-1].identity != identity {
		r.details = append(r.details, &detail{fields: wire.Object{}, identity: identity, wordsKey: wordsKey})
		r.Count(entrySize)
	}
	d := r.details[len(r.details)-1]
	for key, value := range piece.Map() {
		_, known := d.fields[key]
		if key == wordsKey {
			d.words.WriteString(value.Str)
			r.Count(len(value.Str))
		} else if json.Valid([]byte(value.Raw)) && (!known || value.String() != "") {
			d.fields[strings.Clone(key)] = json.RawMessage(value.Raw)
			if !known {
				r.Count(len(key) + len(value.Raw) + fieldSize)
			}
		}
	}
}

// Finish puts the parts in the order in which they are stored: thinking, text, and each call after its signature.
func (r *chatReader) Finish() {
	if r.refusal.Len() > 0 {
		r.Stop, r.Explanation = "refusal", r.refusal.String()
	}
	arrived := r.Parts
	r.Parts = nil
	if r.details != nil {
		var entries []wire.Object
		for _, d := range r.details {
			if d.wordsKey != "" {
				d.fields[d.wordsKey] = d.words.String()
			}
			entries = append(entries, d.fields)
		}
		r.Add(helve.Block{Type: helve.ThinkingBlock, Name: reasoningDetails, Data: string(wire.Marshal(entries))})
	}
	r.Parts = slices.DeleteFunc(append(r.Parts, r.thinking, r.text), func(p *wire.Part) bool { return p == nil })
	for _, part := range arrived {
		if signature := r.signatures[part]; signature != "" {
			r.Add(helve.Block{Type: helve.ThinkingBlock, Name: extraContent, Data: signature})
		}
		if part.Type == helve.CallBlock {
			r.Parts = append(r.Parts, part)
		}
	}
}
