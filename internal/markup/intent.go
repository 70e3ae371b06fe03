package markup

import (
	"regexp"
	"strings"
)

// An intent is what the words before a call make of it.
type intent int

const (
	meant intent = iota
	doubtful
	quoted
)

// These patterns read the sentence that leads up to a call, in English or Chinese.
const (
	showing = `(?i)\b(example|instance|e\.g|i\.e|such as|looks? like|like this|format|form|syntax|would)\b|` +
		`\b(will|must|should|shall|do) not\W*$|\b(not|never|n't) (run|call)\b|例如|比如|示例|格式|不要`
	acting = `(?i)\b(i'll|i will|i am going|i need|let me|let's|now|first|next|then|call|calling|running)\b|我来|我将|我先|让我|先|现在|调用`
)

// intentOf judges a call by the prose before it. lead is the part of that prose on the call's own line.
// bare says that no tag marks it as a call, and oneLine that it ends on the line where it starts.
func intentOf(prose, lead string, bare, oneLine bool) intent {
	indent := unindented(lead)
	inQuote := strings.HasPrefix(indent, ">") || strings.HasPrefix(indent, " ") || strings.HasPrefix(indent, "\t")
	if inQuote || strings.Count(lead, "`")%2 == 1 {
		return quoted
	}
	ownLine := indent == ""
	before := strings.TrimSpace(prose + lead)
	abbreviated := strings.HasSuffix(before, "e.g.") || strings.HasSuffix(before, "i.e.")
	introduced := endsIn(before, ":：")
	if ownLine && !introduced || endsInFullStop(before) && !abbreviated {
		return meant
	}

	sentence := lastSentence(before)
	shown := regexp.MustCompile(showing).MatchString(sentence)
	announced := !shown && regexp.MustCompile(acting).MatchString(sentence)
	inSentence := !ownLine && oneLine
	switch {
	case announced && (introduced || !inSentence):
		return meant
	case announced:
		return doubtful
	case inSentence && (shown || !introduced):
		return quoted
	case shown || bare || inSentence || !introduced:
		return doubtful
	}
	return meant
}

func lastSentence(text string) string {
	const longest = 300
	text = text[max(len(text)-longest, 0):]
	for _, end := range []string{"\n", ". ", "! ", "? ", "。"} {
		if at := strings.LastIndex(text, end); at >= 0 && !strings.HasSuffix(text[:at], "e.g") {
			text = text[at+len(end):]
		}
	}
	return text
}
