package arguments

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// Mend returns a call's arguments as one JSON object, if they can mean only one. Otherwise it returns them as they are.
// It takes an object that was encoded twice, one with an empty object or a copy of itself beside it,
// and a plain string for a tool whose schema requires just that.
func Mend(input string, schema []byte) string {
	text, encoded := strings.TrimSpace(input), false
	for strings.HasPrefix(text, `"`) && gjson.Valid(text) {
		text, encoded = strings.TrimSpace(gjson.Parse(text).Str), true
	}
	switch {
	case text == "" || text == "null":
		return text
	case text[0] == '{' || text[0] == '[' && !encoded:
		return soleObject(text, input)
	}
	name := soleRequiredString(schema)
	if name == "" || !encoded && (text[0] == '"' || gjson.Valid(text)) {
		return input
	}
	object, _ := json.Marshal(map[string]string{name: text})
	return string(object)
}

// soleObject returns the one object in a row of them that says anything, or otherwise if there is no such one.
func soleObject(text, otherwise string) string {
	if gjson.Valid(text) {
		return text
	}
	sole := "{}"
	for decoder := json.NewDecoder(strings.NewReader(text)); decoder.InputOffset() < int64(len(text)); {
		var value json.RawMessage
		if decoder.Decode(&value) != nil || value[0] != '{' {
			return otherwise
		}
		if strings.Trim(string(value), "{} \n") == "" {
			continue
		}
		if sole != "{}" && sole != string(value) {
			return otherwise
		}
		sole = string(value)
	}
	return sole
}

func soleRequiredString(schema []byte) string {
	required := gjson.GetBytes(schema, "required").Array()
	if len(required) != 1 || gjson.GetBytes(schema, "properties."+gjson.Escape(required[0].Str)+".type").Str != "string" {
		return ""
	}
	return required[0].Str
}
