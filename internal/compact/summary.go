package compact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/text"
	"github.com/helve/helve/internal/wire"
)

const (
	instructions = "Summarise this transcript for the coding agent that continues it and will see nothing else. " +
		"Give the goal, what is done, the decisions and why, the files and commands that matter, what failed, and what is next. Be brief and exact."
	requestsHeading = "This conversation was shortened to fit. The user's requests so far, word for word:"
	workHeading     = "\n\nThe work so far, in brief. Carry on from there:\n"
)

var errCutSummary = errors.New("the summary was cut off by the token limit, so the conversation is as it was")

// summarise returns the text that stands for the messages before end. If the model gives no whole summary,
// the two ends of the record serve. The error is then errCutSummary if its summary was cut off.
func (c *Compactor) summarise(ctx context.Context, r helve.Request, end, window int) (lead string, err error) {
	_, earlier, _ := strings.Cut(c.view.Lead, workHeading)
	log := transcript(r.Messages[c.view.start():end])
	room := max(window-overhead(r), window/4) / 8 // This is for the summary; the requests get three times that.
	summary, err := c.askForSummary(ctx, earlier, log, window, r.OnRetry)
	if err != nil && !errors.Is(err, errCutSummary) {
		return "", err
	}
	return requests(r.Messages[:end], 3*room) + workHeading + fit(cmp.Or(summary, earlier+"\n"+log), room), err
}

// askForSummary returns "" if the model gives none.
func (c *Compactor) askForSummary(ctx context.Context, earlier, log string, window int, onRetry func(string)) (string, error) {
	budget, asked := window/2, instructions
	for range maxOverflows {
		prompt := fmt.Sprintf("<transcript>\n%s\n%s\n</transcript>\n\n%s", fit(earlier, budget/4), fit(log, budget*3/4), asked)
		reply, err := c.Next.Generate(ctx, helve.Request{
			Messages: []helve.Message{helve.UserMessage(prompt)}, MaxTokens: max(window/5, 256), OnRetry: onRetry,
		})
		_, overflowed := wire.Overflow(err)
		_, discarded := errors.AsType[*wire.Unusable](err)
		switch {
		case overflowed:
			budget /= 2
		case discarded:
			return "", nil
		case err != nil:
			return "", err
		case reply.Stop == "":
			return strings.TrimSpace(reply.Text()), nil
		case asked == instructions:
			asked += " Use at most 150 words."
		default:
			return "", errCutSummary
		}
	}
	return "", nil
}

// fit clips s to about so many tokens, whatever its script.
func fit(s string, tokens int) string {
	if len(s) <= tokens*bytesPerToken {
		return s
	}
	return text.Clip(s, tokens*bytesPerToken*utf8.RuneCountInString(s)/len(s))
}

func transcript(messages []helve.Message) string {
	var b strings.Builder
	for _, m := range messages {
		for _, block := range m.Blocks {
			switch block.Type {
			case helve.TextBlock, helve.NoteBlock:
				fmt.Fprintf(&b, "[%s] %s\n", m.Role, text.Clip(block.Text, 4000))
			case helve.CallBlock, helve.ResultBlock:
				fmt.Fprintf(&b, "[%s] %s %s\n", block.Type, block.Name, text.Clip(block.Text, 600))
			}
		}
	}
	return b.String()
}

// requests quotes what the user asked. If not all of it fits, the longest requests give way first.
func requests(messages []helve.Message, tokens int) string {
	var asked []string
	for _, m := range messages {
		if m.Role == helve.User && m.Text() != "" {
			asked = append(asked, m.Text())
		}
	}
	each, sum := tokens, 0
	for i, request := range slices.SortedFunc(slices.Values(asked), func(a, b string) int { return len(a) - len(b) }) {
		each = max((tokens-sum)/(len(asked)-i), 50)
		if len(request)/bytesPerToken >= each {
			break
		}
		sum += len(request)/bytesPerToken + 1
	}
	var b strings.Builder
	for _, request := range asked {
		fmt.Fprintf(&b, "\n<request>\n%s\n</request>", fit(request, each))
	}
	return requestsHeading + fit(b.String(), tokens*5/4)
}
