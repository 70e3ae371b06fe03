package openai

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/wire"
)

// A responsesReader gets each part up to three times: in pieces, as an item, and in the last event.
// Servers leave out any of them, so the latest that arrives counts.
type responsesReader struct {
	*wire.Draft
	items []gjson.Result
	// itemBytes is the size of the items, and streamedBytes that of the pieces which they repeat.
	itemBytes, streamedBytes int
	calls                    map[int64]*wire.Part
}

func newResponsesReader(d *wire.Draft) wire.Reader {
	return &responsesReader{Draft: d, calls: map[int64]*wire.Part{}}
}

func (r *responsesReader) Event(kind string, event gjson.Result) (last bool, err error) {
	piece, index := event.Get("delta").String(), event.Get("output_index").Int()
	r.streamedBytes += len(piece)
	switch kind {
	case "response.output_text.delta":
		r.latest(helve.TextBlock).Write(piece)
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		r.latest(helve.ThinkingBlock).Write(piece)
	case "response.output_item.added":
		if item := event.Get("item"); item.Get("type").Str == "function_call" {
			r.calls[index] = r.CallFor(wire.Fragment{
				Index: event.Get("output_index"), ID: item.Get("call_id").Str, Name: item.Get("name").Str,
			})
			r.calls[index].Text = item.Get("arguments").String()
			r.Count(len(event.Raw))
		}
	case "response.function_call_arguments.delta":
		if call := r.calls[index]; call != nil {
			call.Write(piece)
		}
	case "response.output_item.done":
		r.keep(event.Get("item"))
	case "response.completed", "response.incomplete", "response.failed", "response.cancelled":
		return true, r.end(event.Get("response"), strings.TrimPrefix(kind, "response."))
	}
	return false, nil
}

func (r *responsesReader) Whole(body gjson.Result) (ok bool, err error) {
	return body.Get("output").IsArray(), r.end(body, "completed")
}

// latest returns the last part if it is of that kind, or else a new one.
func (r *responsesReader) latest(kind helve.BlockType) *wire.Part {
	if len(r.Parts) > 0 && r.Parts[len(r.Parts)-1].Type == kind {
		return r.Parts[len(r.Parts)-1]
	}
	return r.Add(helve.Block{Type: kind})
}

// keep counts only what an item adds to its pieces.
func (r *responsesReader) keep(item gjson.Result) {
	counted := max(r.itemBytes, r.streamedBytes)
	r.items = append(r.items, gjson.Parse(strings.Clone(item.Raw))) // The copy lets the rest of the event go.
	r.itemBytes += len(item.Raw) + entrySize
	r.Count(max(r.itemBytes-counted, 0))
}

func (r *responsesReader) end(response gjson.Result, status string) error {
	if len(response.Get("error").Map()) > 0 {
		return wire.NewError(0, response.Get("{error}").Raw)
	}
	if output := response.Get("output").Array(); len(output) > 0 {
		r.items = output
	}
	r.Usage = usageOf(response.Get("usage"))
	r.Stop = cmp.Or(response.Get("incomplete_details.reason").Str, response.Get("status").Str, status)
	return nil
}

// Finish replaces the pieces with the items.
func (r *responsesReader) Finish() {
	if len(r.items) == 0 {
		return
	}
	streamed := r.Parts
	shown := slices.ContainsFunc(streamed, func(p *wire.Part) bool { return p.Type == helve.TextBlock })
	for _, part := range streamed {
		part.Close()
	}
	r.Parts = nil
	for _, item := range r.items {
		switch item.Get("type").Str {
		case "message":
			r.addMessage(item, shown)
		case "function_call":
			r.addCall(item, streamed)
		case "reasoning":
			r.addReasoning(item)
		}
	}
	isText := func(p *wire.Part) bool { return p.Type == helve.TextBlock }
	if !slices.ContainsFunc(r.Parts, isText) {
		r.keepWords(streamed)
	}
	// Commentary alone promises more, so it is no answer.
	isCommentary := func(p *wire.Part) bool { return isText(p) && p.Name == "commentary" }
	isFinal := func(p *wire.Part) bool {
		return p.Type == helve.CallBlock || isText(p) && !isCommentary(p) && strings.TrimSpace(p.Text) != ""
	}
	if r.Stop == "completed" && slices.ContainsFunc(r.Parts, isCommentary) && !slices.ContainsFunc(r.Parts, isFinal) {
		r.Stop = "pause_turn"
	}
}

// keepWords puts back text that came only in pieces, before the first call.
func (r *responsesReader) keepWords(streamed []*wire.Part) {
	at := slices.IndexFunc(r.Parts, func(p *wire.Part) bool { return p.Type == helve.CallBlock })
	if at < 0 {
		at = len(r.Parts)
	}
	words := slices.DeleteFunc(slices.Clone(streamed), func(p *wire.Part) bool { return p.Type != helve.TextBlock })
	r.Parts = slices.Insert(r.Parts, at, words...)
}

func (r *responsesReader) addMessage(item gjson.Result, shown bool) {
	if refusal := joined(item.Get("content.#.refusal")); refusal != "" {
		r.Stop, r.Explanation = "refusal", refusal
	}
	text := cmp.Or(item.Get("content").Str, joined(item.Get("content.#.text")))
	part := r.Add(helve.Block{Type: helve.TextBlock, Name: item.Get("phase").Str, Text: text})
	if !shown {
		part.Write(text)
	}
}

func (r *responsesReader) addCall(item gjson.Result, streamed []*wire.Part) {
	id, name, arguments := item.Get("call_id").Str, item.Get("name").Str, item.Get("arguments").String()
	if name == "" {
		r.CallFor(wire.Fragment{ID: id, Arguments: arguments}).Write(arguments)
		return
	}
	for _, part := range streamed {
		if part.Type == helve.CallBlock && part.ID == id && wire.NoArguments(arguments) {
			arguments = part.Written()
		}
	}
	r.Add(helve.Block{Type: helve.CallBlock, ID: id, Name: name}).Write(arguments)
}

func (r *responsesReader) addReasoning(item gjson.Result) {
	b := helve.Block{Type: helve.ThinkingBlock}
	b.Text = cmp.Or(joined(item.Get("summary.#.text")), joined(item.Get("content.#.text")))
	if item.Get("encrypted_content").Str != "" {
		// With its id, the server would want the ids of the items after it too.
		b.Data = item.Get("{type,summary,encrypted_content}").Raw
	}
	r.Add(b)
}

func joined(texts gjson.Result) string {
	var parts []string
	for _, part := range texts.Array() {
		parts = append(parts, part.Str)
	}
	return strings.Join(parts, "\n")
}
