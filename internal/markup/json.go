package markup

import (
	"bytes"
	"encoding/json"
	"strings"
)

// pythonWords are spelt otherwise in JSON.
var pythonWords = map[string]string{"True": "true", "False": "false", "None": "null"}

// mendJSON cuts the object or list off the start of text, and respells in JSON what models write in its place:
// Python's quotes and words, and raw line breaks in a string.
func mendJSON(text string) (mended []byte, rest string) {
	var out bytes.Buffer
	for depth := 0; text != ""; {
		c := text[0]
		if c == '"' || c == '\'' {
			text = mendString(&out, text)
			continue
		}
		word := text[:1]
		spelt := word
		for python, inJSON := range pythonWords {
			if strings.HasPrefix(text, python) {
				word, spelt = python, inJSON
			}
		}
		out.WriteString(spelt)
		text = text[len(word):]
		switch c {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		// A tag outside a string shows that the value will not close.
		closed := depth <= 0 && (c == '}' || c == ']')
		if closed || c == '<' {
			break
		}
	}
	return out.Bytes(), text
}

var stringEscapes = [256]string{'\n': `\n`, '\r': `\r`, '\t': `\t`, '"': `\"`}

// mendString writes the string at the start of text, and returns what follows it.
func mendString(out *bytes.Buffer, text string) (rest string) {
	quote := text[0]
	out.WriteByte('"')
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == quote:
			out.WriteByte('"')
			return text[i+1:]
		case c == '\\' && i+1 < len(text):
			i++
			out.WriteString(backslashBefore(text[i]))
			out.WriteByte(text[i])
		case stringEscapes[c] != "":
			out.WriteString(stringEscapes[c])
		default:
			out.WriteByte(c)
		}
	}
	return ""
}

// backslashBefore returns how JSON spells a backslash that stood before c.
func backslashBefore(c byte) string {
	switch {
	case c == '\'':
		return ""
	case strings.IndexByte(`"\/bfnrtux0`, c) < 0:
		return `\\` // It escapes nothing, as in the pattern \d+, so it stands for itself.
	}
	return `\`
}

// firstValue returns the object or list at the start of text as valid JSON.
func firstValue(text string) (value, rest string, err error) {
	mended, rest := mendJSON(text)
	var raw json.RawMessage
	err = json.NewDecoder(bytes.NewReader(mended)).Decode(&raw)
	return string(raw), rest, err
}
