// Package arguments checks a model's tool arguments against a schema, in words that the model can act on.
package arguments

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Decode checks input against the schema of an object and stores it in target.
// It forgives slips that lose nothing, such as "20" for 20 or null for an optional argument.
func Decode(schema *jsonschema.Schema, input []byte, target any) error {
	given, err := Object(input)
	if err != nil {
		return fmt.Errorf("%w; %s", err, usage(schema))
	}
	maps.DeleteFunc(given, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	for _, name := range schema.Required {
		if given[name] == nil {
			return fmt.Errorf("missing required argument %q; %s", name, usage(schema))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		property := schema.Properties[name]
		if property == nil {
			if schema.AdditionalProperties != nil {
				continue
			}
			if changesNothing(name, given[name]) {
				delete(given, name)
				continue
			}
			// Ignoring any other could drop what the model meant, such as a misspelt replace_all.
			return fmt.Errorf("unknown argument %q; %s", name, usage(schema))
		}
		if given[name], err = convert(property, given[name]); err != nil {
			return fmt.Errorf("argument %q %w", name, err)
		}
	}
	mended, err := json.Marshal(given)
	if err != nil {
		return err
	}
	err = json.Unmarshal(mended, target)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("argument %q cannot be %s", wrong.Field, wrong.Value)
	}
	return err
}

// remarks are the arguments in which models trained on other agents explain themselves.
var remarks = []string{
	"description", "explanation", "reason", "reasoning", "rationale", "justification",
	"purpose", "intent", "thought", "thoughts", "thinking", "comment", "note", "summary", "title",
}

// changesNothing reports whether an unknown argument is a remark, or empty.
func changesNothing(name string, value json.RawMessage) bool {
	isRemark := slices.Contains(remarks, strings.ToLower(name)) && value[0] == '"'
	return isRemark || slices.Contains([]string{`""`, "[]", "{}"}, string(value))
}

// usage tells a model which arguments to send.
func usage(schema *jsonschema.Schema) string {
	names := slices.Clone(schema.Required)
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		if !slices.Contains(schema.Required, name) {
			names = append(names, name+" (optional)")
		}
	}
	if len(names) == 0 {
		return "this tool takes no arguments"
	}
	return "the arguments are: " + strings.Join(names, ", ")
}

// Object splits input into its arguments. No input is an empty object.
func Object(input []byte) (map[string]json.RawMessage, error) {
	given := map[string]json.RawMessage{}
	if input = bytes.TrimSpace(input); len(input) == 0 || string(input) == "null" {
		return given, nil
	}
	err := json.Unmarshal(input, &given)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("the arguments must be a JSON object, not %s", wrong.Value)
	} else if err != nil {
		return nil, fmt.Errorf("the arguments are not valid JSON: %w", err)
	}
	return given, nil
}

func convert(property *jsonschema.Schema, value json.RawMessage) (json.RawMessage, error) {
	kind := property.Type
	if len(property.Types) > 0 {
		kind = property.Types[len(property.Types)-1] // a pointer or slice is ["null", kind]
	}
	converter, ok := converters[kind]
	if !ok {
		return value, nil
	}
	converted, ok := converter(value)
	if !ok {
		return nil, fmt.Errorf("must be of type %s, not %.60s", kind, value)
	}
	var plain any
	if property.Enum != nil && json.Unmarshal(converted, &plain) == nil &&
		!slices.ContainsFunc(property.Enum, func(choice any) bool { return jsonschema.Equal(choice, plain) }) {
		return nil, fmt.Errorf("must be one of %v, not %.60s", property.Enum, value)
	}
	return converted, nil
}

var converters = map[string]func(json.RawMessage) (json.RawMessage, bool){
	"string": func(v json.RawMessage) (json.RawMessage, bool) {
		if isNumber(string(v)) {
			return json.RawMessage(`"` + string(v) + `"`), true
		}
		return v, v[0] == '"'
	},
	"boolean": func(v json.RawMessage) (json.RawMessage, bool) {
		word := strings.ToLower(unquoted(v))
		return json.RawMessage(word), word == "true" || word == "false"
	},
	"number": func(v json.RawMessage) (json.RawMessage, bool) {
		return json.RawMessage(unquoted(v)), isNumber(unquoted(v))
	},
	"integer": func(v json.RawMessage) (json.RawMessage, bool) {
		if n, err := strconv.ParseInt(unquoted(v), 10, 64); err == nil {
			return strconv.AppendInt(nil, n, 10), true
		}
		f, err := strconv.ParseFloat(unquoted(v), 64)
		return strconv.AppendInt(nil, int64(f), 10), err == nil && f == math.Trunc(f) && math.Abs(f) < 1<<53
	},
}

func unquoted(v json.RawMessage) string { return strings.Trim(string(v), `" `) }

func isNumber(s string) bool {
	return s != "" && strings.ContainsRune("-0123456789", rune(s[0])) && json.Valid([]byte(s))
}
