package history

import (
	"crypto/sha256"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/markup"
)

// Options are what an endpoint demands of a history.
type Options struct {
	Images ImageLimits
	// KeepThinking sends the server's own thinking back even if its context or the model has changed.
	KeepThinking bool
	// FillThinking and FillSignatures put a stand-in where an earlier call has lost its thinking or its signature.
	FillThinking, FillSignatures bool
	// Resets counts the times that the endpoint rejected thinking that seemed valid.
	Resets int
	// ShortIDs gives every call an id of nine letters or digits.
	ShortIDs bool
	// ReplyAfterResults puts a reply between results and anything else on the user's side.
	ReplyAfterResults bool

	// dropped lists the optional fields that the endpoint refuses. It is a string so that Options can be compared.
	dropped string
}

// Sends reports whether the endpoint still gets an optional field.
func (o Options) Sends(field string) bool { return !strings.Contains(o.dropped, "<"+field+">") }

// Drop leaves an optional field out from now on.
func (o *Options) Drop(field string) { o.dropped += "<" + field + ">" }

// shape returns a repaired message as the endpoint wants it.
func (o Options) shape(m helve.Message) []helve.Message {
	var first, later []helve.Block
	failed := false
	for _, b := range m.Blocks {
		if o.ShortIDs && b.ID != "" {
			b.ID = shortID(b.ID)
		}
		if b.Type == helve.ThinkingBlock && b.Name == markup.Inline {
			b = markup.AsText(b)
		}
		if b.Type == helve.ResultBlock {
			failed = b.IsError
		}
		// A failed result may hold only text, so its images follow all the results.
		if b.Type == helve.ImageBlock && (failed || o.ReplyAfterResults) {
			b.ID = ""
		}
		if m.Role == helve.User && b.ID == "" {
			later = append(later, b)
		} else {
			first = append(first, b)
		}
	}
	if !o.ReplyAfterResults || first == nil || later == nil {
		return []helve.Message{{Role: m.Role, Blocks: append(first, later...)}}
	}
	return []helve.Message{
		{Role: helve.User, Blocks: first},
		{Role: helve.Assistant, Blocks: []helve.Block{{Type: helve.TextBlock, Text: "I have the results."}}},
		{Role: helve.User, Blocks: later},
	}
}

func shortID(id string) string {
	const length = 9
	if len(id) == length && !strings.ContainsAny(id, "_-") {
		return id
	}
	hash := sha256.Sum256([]byte(id))
	digits := new(big.Int).SetBytes(hash[:]).Text(62)
	return digits[len(digits)-length:]
}

// ImageLimits say which images an endpoint takes. The zero value takes all.
type ImageLimits struct {
	None bool
	// Count is the most in one request. 0 is no limit.
	Count int

	// refused lists the fingerprints of single images.
	refused string
}

// Refuse leaves one image out from now on.
func (l *ImageLimits) Refuse(image helve.Block) { l.refused += fingerprint(image) }

func (l ImageLimits) refuses(image helve.Block) bool {
	return l.refused != "" && strings.Contains(l.refused, fingerprint(image))
}

// fingerprint reads only an image's end, because it is taken at every step.
func fingerprint(image helve.Block) string {
	const end = 256
	return "<" + digest(strconv.Itoa(len(image.Data)), image.Data[max(len(image.Data)-end, 0):]) + ">"
}

// Sent lists the images that a request holds under these limits, oldest first.
func (l ImageLimits) Sent(messages []helve.Message) []helve.Block {
	var images []helve.Block
	for _, m := range l.apply(messages) {
		for _, b := range m.Blocks {
			if b.Type == helve.ImageBlock {
				images = append(images, b)
			}
		}
	}
	return images
}

// surplus is how many of the oldest images must go. They go several at a time, because each time costs the cache.
func (l ImageLimits) surplus(messages []helve.Message) int {
	over := -l.Count
	for _, m := range messages {
		for _, b := range m.Blocks {
			if b.Type == helve.ImageBlock && !l.refuses(b) {
				over++
			}
		}
	}
	if l.Count == 0 || over <= 0 {
		return 0
	}
	step := max(l.Count/10, 1)
	return (over + step - 1) / step * step
}

// apply turns the images that cannot be sent into notes.
func (l ImageLimits) apply(messages []helve.Message) []helve.Message {
	surplus := l.surplus(messages)
	messages = slices.Clone(messages)
	for i, m := range messages {
		if !slices.ContainsFunc(m.Blocks, func(b helve.Block) bool { return b.Type == helve.ImageBlock }) {
			continue
		}
		var kept []helve.Block
		for _, b := range m.Blocks {
			why := ""
			switch {
			case b.Type != helve.ImageBlock:
			case l.None:
				why = "this model does not accept images"
			case l.refuses(b):
				why = "the server refused it, perhaps for its size"
			case surplus > 0:
				why = "this server takes only the latest few"
				surplus--
			}
			kept = keepOrNote(kept, b, why)
		}
		messages[i].Blocks = kept
	}
	return messages
}

// keepOrNote adds a block or, if there is a reason to leave it out, a note in the result that it belongs to.
func keepOrNote(kept []helve.Block, b helve.Block, why string) []helve.Block {
	if why == "" {
		return append(kept, b)
	}
	note := "[An image was left out: " + why + ".]"
	for i, earlier := range slices.Backward(kept) {
		if b.ID != "" && earlier.Type == helve.ResultBlock {
			kept[i].Text += "\n" + note
			return kept
		}
	}
	return append(kept, helve.Block{Type: helve.TextBlock, Text: note})
}
