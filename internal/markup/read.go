package markup

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/helve/helve"
)

// A reading is what was made of the text at one opening mark.
type reading struct {
	blocks []helve.Block
	rest   string
	doubt  string
	// unfinished says that the text ended first, and mention that only prose follows the mark.
	unfinished, mention bool
}

// wrappers are the tags that stand around calls.
var wrappers = []string{"tool_call", "minimax:tool_call", "function_calls", "tool_calls", "function_call", "tools"}

// toolsTag stands around the tools in many prompts, and a model may borrow it for a call. Other XML uses it too.
const toolsTag = "<tools>"

func skipSpace(text string) string { return strings.TrimLeft(text, " \t\r\n") }

// readTagged reads the calls that start at an opening mark.
func readTagged(text string, tools []helve.Tool) reading {
	// Some models leave out the opening tag, and write only the closing one.
	closing, body := "</tool_call>", text
	for _, name := range wrappers {
		if inside, ok := strings.CutPrefix(text, "<"+name+">"); ok {
			closing, body = "</"+name+">", skipSpace(inside)
		}
	}
	var all reading
	for {
		one := readBody(body, tools)
		if one.mention && len(all.blocks) > 0 {
			return all
		}
		all.blocks = append(all.blocks, one.blocks...)
		if one.doubt != "" {
			one.blocks = all.blocks
			// A line that merely begins with the tag's name talks about it.
			one.mention = one.mention && isProse(firstLine(text)) && !strings.Contains(text, closing)
			return one
		}
		all.rest, body = one.rest, skipSpace(one.rest)
		if after, closed := strings.CutPrefix(body, closing); closed {
			all.rest = after
			return all
		}
		if body == "" {
			return all
		}
	}
}

func isProse(line string) bool {
	return !strings.ContainsAny(line, "{(") && !endsIn(strings.TrimSpace(line), ">")
}

// readBody reads one call in any of the forms that stand between tags.
func readBody(body string, tools []helve.Tool) reading {
	if startsJSON(firstLine(body)) {
		return readJSON(body)
	}
	for _, form := range xmlForms {
		if r, ok := form.read(body, tools); ok {
			return r
		}
	}
	return reading{doubt: "its form cannot be read", mention: true, unfinished: body == ""}
}

// readJSON reads one call, or a list of them.
func readJSON(body string) reading {
	value, rest, err := firstValue(body)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		call := helve.Block{Type: helve.CallBlock, Name: headOf(body).Get("name").Str}
		return reading{blocks: []helve.Block{call}, doubt: "its JSON is not complete", unfinished: true}
	}
	if err != nil {
		return reading{doubt: "its JSON is not valid (" + err.Error() + ")"}
	}
	r := reading{rest: rest}
	for _, object := range gjson.Parse(value).Array() {
		call, ok := asCall(object)
		if !ok {
			return reading{rest: rest, doubt: `its JSON must hold just "name" and "arguments"`}
		}
		r.blocks = append(r.blocks, call)
	}
	if len(r.blocks) == 0 {
		r.doubt = "it names no tool"
	}
	return r
}

var (
	nameKeys     = []string{"name", "tool", "tool_name", "function"}
	argumentKeys = []string{"arguments", "parameters", "input", "args", "tool_input"}
)

// asCall takes an object that holds a name, perhaps arguments, and nothing else that matters.
func asCall(object gjson.Result) (call helve.Block, ok bool) {
	if inner := object.Get("function"); inner.IsObject() {
		object = inner
	}
	call.Type, ok = helve.CallBlock, object.IsObject()
	for key, value := range object.Map() {
		switch {
		case slices.Contains(nameKeys, key) && call.Name == "":
			call.Name = value.Str
		case slices.Contains(argumentKeys, key) && call.Text == "":
			call.Text = value.Raw
		case key != "type" && key != "id":
			ok = false
		}
	}
	return call, ok && call.Name != ""
}

// readBare reads JSON with no tags around it. That is a call only if it names one of the tools, and is shaped like one.
func readBare(text string, tools []helve.Tool) (r reading, ok bool) {
	if inside, borrowed := strings.CutPrefix(skipSpace(text), toolsTag); borrowed {
		return readTagged(skipSpace(text), tools), schemaOf(nameIn(headOf(inside)), tools) != nil
	}
	head := headOf(text)
	schema := schemaOf(nameIn(head), tools)
	if schema == nil {
		return r, false
	}
	// A description of the tool is no call. Arguments beside the name are an attempt at one.
	given := head.Get("[arguments,parameters,input,args,tool_input,function.arguments].0")
	hasArguments := given.IsObject() || given.Type == gjson.String
	required := gjson.GetBytes(schema, "required.0").Str
	flattened := required != "" && head.Get(gjson.Escape(required)).Exists()
	if !flattened && (!hasArguments || head.Get("description").Exists()) {
		return r, false
	}
	r = readJSON(text)
	if after, closed := strings.CutPrefix(skipSpace(r.rest), "</tool_call>"); closed {
		r.rest = after
	}
	return r, true
}

func nameIn(object gjson.Result) string {
	return object.Get("[name,tool,tool_name,function.name,function].0").Str
}

// headOf returns the start of the object, or of the first in a list. A long answer in JSON then costs little.
func headOf(text string) gjson.Result {
	const headSize = 1000
	text = skipSpace(strings.TrimPrefix(skipSpace(text), "["))
	keys := skipSpace(strings.TrimPrefix(text, "{"))
	if !strings.HasPrefix(text, "{") || !strings.HasPrefix(keys, `"`) && !strings.HasPrefix(keys, "'") {
		return gjson.Result{}
	}
	if !strings.HasPrefix(keys[1:], "arguments") { // Otherwise the name comes last.
		text = text[:min(len(text), headSize)]
	}
	mended, _ := mendJSON(text)
	return gjson.ParseBytes(mended)
}

func schemaOf(name string, tools []helve.Tool) json.RawMessage {
	for _, t := range tools {
		if t.Name == name {
			return json.RawMessage(cmp.Or(string(t.Schema), "{}"))
		}
	}
	return nil
}
