package markup

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/helve/helve"
)

// An xmlForm is one way to spell a call in tags. None of them is real XML: a value is raw text up to its closing tag.
type xmlForm struct {
	// name and key each hold the marks before and after it. A form with no marks for its name starts with the name.
	name, key [2]string
	// value holds the marks around an argument's value, and end closes the call.
	value [2]string
	end   string
}

var xmlForms = []xmlForm{
	{ // Qwen
		name: [2]string{"<function=", ">"}, key: [2]string{"<parameter=", ">"},
		value: [2]string{"", "</parameter>"}, end: "</function>",
	},
	{ // Claude and MiniMax
		name: [2]string{"<invoke name=", ">"}, key: [2]string{"<parameter name=", ">"},
		value: [2]string{"", "</parameter>"}, end: "</invoke>",
	},
	{ // GLM
		key: [2]string{"<arg_key>", "</arg_key>"}, value: [2]string{"<arg_value>", "</arg_value>"},
	},
}

// between cuts what stands between two marks off the start of text.
func between(text string, marks [2]string) (inside, rest string, ok bool) {
	if marks[0] != "" {
		text, ok = strings.CutPrefix(skipSpace(text), marks[0])
		if !ok {
			return "", text, false
		}
	}
	return strings.Cut(text, marks[1])
}

func unquoted(word string) string { return strings.Trim(word, " \t\r\n\"'") }

func (f xmlForm) readName(body string, tools []helve.Tool) (name, rest string, ok bool) {
	if f.name[0] != "" {
		name, rest, ok = between(body, f.name)
		return unquoted(name), rest, ok
	}
	name, rest, ok = strings.Cut(body, "<")
	return unquoted(name), "<" + rest, ok && schemaOf(unquoted(name), tools) != nil
}

// read reports false if the body is not in this form.
func (f xmlForm) read(body string, tools []helve.Tool) (reading, bool) {
	name, rest, ok := f.readName(body, tools)
	if !ok {
		return reading{}, false
	}
	call := helve.Block{Type: helve.CallBlock, Name: name}
	broken := func(unfinished bool) (reading, bool) {
		return reading{blocks: []helve.Block{call}, doubt: "its tags do not pair up", unfinished: unfinished}, true
	}
	arguments := map[string]any{}
	for strings.HasPrefix(skipSpace(rest), f.key[0]) {
		key, afterKey, _ := between(rest, f.key)
		value, afterValue, closed := between(afterKey, f.value)
		_, repeated := arguments[unquoted(key)]
		// A value that holds the next key has probably lost its closing tag.
		if !closed || repeated || strings.Contains(value, f.key[0]) {
			return broken(!closed)
		}
		arguments[unquoted(key)] = typed(value, unquoted(key), schemaOf(name, tools))
		rest = afterValue
	}
	if f.end != "" {
		rest, ok = strings.CutPrefix(skipSpace(rest), f.end)
	} else {
		// Only the tag around the call shows that no argument is still to come.
		ok = strings.HasPrefix(skipSpace(rest), "</")
	}
	if !ok {
		return broken(!strings.Contains(rest, ">"))
	}
	encoded, _ := json.Marshal(arguments)
	call.Text = string(encoded)
	return reading{blocks: []helve.Block{call}, rest: rest}, true
}

// typed gives a value the type that the schema asks for. The line breaks next to the tags belong to the tags.
func typed(value, key string, schema json.RawMessage) any {
	if inside, ok := strings.CutPrefix(value, "\n"); ok {
		value = strings.TrimSuffix(inside, "\n")
	}
	kind := gjson.GetBytes(schema, "properties."+gjson.Escape(key)+".type").Raw
	if kind == "" || strings.Contains(kind, "string") || !json.Valid([]byte(value)) {
		return value
	}
	return json.RawMessage(value)
}
