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
	"[TOOL_CALLS]", "<|tool_call", "<｜tool▁call", "<｜DSML｜", "<|python_tag|>", "<|channel|>commentary to=",
}

const mayBeExample = "the words around it make it look like an example. To show a call, put it in a code block. " +
	"To make one, write nothing after it"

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
	// Unreadable says that the doubt is about a call's form, and Unfinished that the text ends inside its last call.
	Unreadable, Unfinished bool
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
		lead, call, ok := callOnLine(prose.String(), rest, tools)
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
			found.Doubt, found.Unreadable = call.doubt, call.doubt != mayBeExample
			found.Prose = strings.TrimSpace(prose.String())
			return found
		}
		found.FirstEnd = cmp.Or(found.FirstEnd, len(text)-len(call.rest))
		rest, spokeSince = strings.TrimLeft(call.rest, " \t"), false
	}
	if found.Any() && spokeSince {
		found.Doubt = mayBeExample
	}
	found.Prose = strings.TrimSpace(prose.String())
	return found
}

// callOnLine reads a call that starts on the first line of text, after the prose. lead stands before it on that line.
func callOnLine(prose, text string, tools []helve.Tool) (lead string, call reading, ok bool) {
	line := firstLine(text)
	at, bare := startOfCall(line)
	if at < 0 {
		return "", call, false
	}
	lead = line[:at]
	if bare {
		call, ok = readBare(text[at:], tools)
	} else {
		call = readTagged(text[at:], tools)
		ok = !call.mention
	}
	afterwards := strings.TrimSpace(firstLine(call.rest))
	sentenceGoesOn := !blank(lead) && afterwards != "" && opener(afterwards) != 0
	if !ok || sentenceGoesOn {
		return "", call, false
	}
	oneLine := len(text)-len(call.rest) <= len(line) || call.doubt != "" && !endsIn(strings.TrimSpace(line), ">")
	switch intentOf(prose, lead, bare, oneLine) {
	case quoted:
		return "", call, false
	case doubtful:
		call.doubt = cmp.Or(call.doubt, mayBeExample)
	}
	return lead, call, true
}

// startOfCall returns the offset in a line at which a call may start, or -1. bare says that no tag opens it.
func startOfCall(line string) (at int, bare bool) {
	start := unindented(line)
	tag := opener(line)
	if startsJSON(start) || strings.HasPrefix(start, toolsTag) {
		return len(line) - len(start), true
	}
	if tag >= 0 {
		return tag, false
	}
	return max(strings.Index(line, `{"name"`), strings.Index(line, `{'name'`)), true
}

func startsJSON(line string) bool {
	return strings.HasPrefix(line, "{") || strings.HasPrefix(line, "[") && opener(line) != 0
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
