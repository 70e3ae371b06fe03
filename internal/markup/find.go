package markup

import (
	"cmp"
	"strings"

	"github.com/helve/helve"
)

// openers start a call that a model writes as text. The last few start forms that helve sends back unread.
var openers = []string{
	"<tool_call>", "<function=", "<function_calls>", "<minimax:tool_call>", "<invoke name=",
	"<tool_calls>", "<function_call>",
	"[TOOL_CALLS]", "<|tool_call", "<｜tool▁call", "<｜DSML｜", "<|python_tag|>",
}

// Found is the calls that a text holds.
type Found struct {
	Calls []helve.Block
	// Prose is the text less its calls.
	Prose string
	// Interleaved says that prose stands between two calls.
	Interleaved bool
	// Doubt, if set, says why the calls must not run. It is worded for the model.
	Doubt string
	// FirstEnd is the offset after the first call, if that can be read.
	FirstEnd int
	// Unfinished says that the text ends inside its last call.
	Unfinished bool
}

// Any reports whether the text holds anything that was meant as a call.
func (f Found) Any() bool { return len(f.Calls) > 0 || f.Doubt != "" }

// FindCalls reads the calls in a text. What a code block or a sentence quotes is no call.
// A call is beyond doubt if it can be read, stands by itself, and no prose follows the last one.
func FindCalls(text string, tools []helve.Tool) Found {
	var found Found
	var prose strings.Builder
	var inCode fence
	spokeSince := false
	for rest := text; rest != ""; {
		line := firstLine(rest)
		lead, call, ok := callOnLine(rest, line, tools)
		if inCode.open() || !ok {
			inCode.see(line)
			prose.WriteString(line)
			spokeSince = spokeSince || !blank(line)
			rest = rest[len(line):]
			continue
		}
		prose.WriteString(lead)
		found.Interleaved = found.Interleaved || found.Any() && (spokeSince || !blank(lead))
		found.Calls = append(found.Calls, call.blocks...)
		found.Unfinished = call.unfinished
		if call.doubt != "" {
			found.Doubt, found.Prose = call.doubt, strings.TrimSpace(prose.String())
			return found
		}
		found.FirstEnd = cmp.Or(found.FirstEnd, len(text)-len(call.rest))
		rest, spokeSince = strings.TrimLeft(call.rest, " \t"), false
	}
	if found.Any() && spokeSince {
		found.Doubt = "more text follows it, so it may be only an example"
	}
	found.Prose = strings.TrimSpace(prose.String())
	return found
}

// callOnLine reads a call that starts on the first line of text. lead is what stands before it on that line.
func callOnLine(text, line string, tools []helve.Tool) (lead string, call reading, ok bool) {
	start := unindented(line)
	if strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[") && opener(start) != 0 {
		call, ok = readBare(text, tools)
		return "", call, ok
	}
	// A model may borrow the tag that stood around its tools. Other XML uses that tag too.
	if inside, borrowed := strings.CutPrefix(text, "<tools>"); borrowed {
		ok = schemaOf(nameIn(headOf(inside)), tools) != nil
		return "", readTagged(text, tools), ok
	}
	at := opener(line)
	if at < 0 {
		return "", call, false
	}
	lead = line[:at]
	sentence := strings.TrimRight(lead, " \t")
	ownLine := unindented(lead) == ""
	introduced := endsIn(sentence, ":：")
	quoted := strings.HasPrefix(unindented(lead), ">") || strings.HasPrefix(unindented(lead), " ") ||
		strings.HasPrefix(lead, "\t") || strings.Count(lead, "`")%2 == 1
	if quoted || !ownLine && !introduced && !endsInFullStop(sentence) {
		return "", call, false
	}

	call = readTagged(text[at:], tools)
	afterwards := strings.TrimSpace(firstLine(call.rest))
	sentenceGoesOn := afterwards != "" && opener(afterwards) != 0
	if call.mention || sentenceGoesOn && !ownLine {
		return "", call, false
	}
	// "Run this: <tool_call>…" on one line could as well be "The form is: <tool_call>…".
	onOneLine := len(text)-len(call.rest) <= len(line)
	if introduced && onOneLine {
		return "", call, false
	}
	return lead, call, true
}

// opener returns the offset of the first mark that starts a call, or -1.
func opener(line string) int {
	first := -1
	for _, mark := range openers {
		if at := strings.Index(line, mark); at >= 0 && (first < 0 || at < first) {
			first = at
		}
	}
	return first
}
