package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/files"
	"github.com/helve/helve/internal/history"
	"github.com/helve/helve/internal/picture"
)

// toolName gives a name that APIs would refuse a legal one. That depends on no other tool, so it is the same in every run.
func toolName(server, tool string) string {
	name := "mcp__" + server + "__" + tool
	legal := history.LegalName(name)
	if legal == name {
		return name
	}
	return fmt.Sprintf("%.55s_%.8s", legal, files.Key(server, tool))
}

// mendSchema returns a schema that model APIs accept. Alternatives at its
// root are merged into one object; the server still checks the arguments.
func mendSchema(given any) (json.RawMessage, error) {
	schema, _ := given.(map[string]any)
	if schema == nil {
		schema = map[string]any{}
	}
	if kind := schema["type"]; kind != nil && !strings.Contains(fmt.Sprint(kind), "object") {
		return nil, errors.New("its input is not an object")
	}
	properties := map[string]any{}
	required, _ := schema["required"].([]any)
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		branches, _ := schema[keyword].([]any)
		for _, branch := range branches {
			part, _ := branch.(map[string]any)
			more, _ := part["properties"].(map[string]any)
			maps.Copy(properties, more)
			if names, _ := part["required"].([]any); keyword == "allOf" {
				required = append(required, names...)
			}
		}
		delete(schema, keyword)
	}
	own, _ := schema["properties"].(map[string]any)
	maps.Copy(properties, own)
	legal := regexp.MustCompile(`^[\w.-]{1,64}$`)
	for name := range properties {
		if !legal.MatchString(name) {
			return nil, fmt.Errorf("model APIs refuse the argument name %q", name)
		}
	}
	delete(schema, "$schema")
	delete(schema, "required")
	var names []string
	for _, name := range required {
		names = append(names, fmt.Sprint(name))
		schema["required"] = slices.Compact(slices.Sorted(slices.Values(names)))
	}
	schema["type"], schema["properties"] = "object", properties
	return json.Marshal(schema)
}

func resultOf(r *sdk.CallToolResult) helve.Result {
	result := helve.Result{IsError: r.IsError}
	var parts []string
	attach := func(data []byte) {
		if image, _, err := picture.Block(data); err != nil {
			parts = append(parts, fmt.Sprintf("[%d bytes are left out: %v]", len(data), err))
		} else {
			result.Images = append(result.Images, image)
		}
	}
	for _, content := range r.Content {
		switch c := content.(type) {
		case *sdk.TextContent:
			parts = append(parts, c.Text)
		case *sdk.ImageContent:
			attach(c.Data)
		case *sdk.ResourceLink:
			parts = append(parts, fmt.Sprintf("[resource %s: %s]", c.Name, c.URI))
		case *sdk.EmbeddedResource:
			if c.Resource != nil && picture.Is(c.Resource.Blob) {
				attach(c.Resource.Blob)
			} else if c.Resource != nil {
				parts = append(parts, fmt.Sprintf("[resource %s]\n%s", c.Resource.URI, c.Resource.Text))
			}
		default:
			parts = append(parts, "[content that a model cannot read, such as audio, is left out]")
		}
	}
	if structured, _ := json.Marshal(r.StructuredContent); r.StructuredContent != nil && !repeats(structured, parts) {
		parts = append(parts, string(structured))
	}
	if result.Text = strings.Join(parts, "\n"); result.Text == "" && result.Images != nil {
		result.Text = "(an image)"
	}
	return result
}

// repeats reports whether a text already says what the structured result does: as JSON, or as its only value.
func repeats(encoded []byte, texts []string) bool {
	var structured any
	_ = json.Unmarshal(encoded, &structured)
	fields, _ := structured.(map[string]any)
	return slices.ContainsFunc(texts, func(text string) bool {
		var value any
		return json.Unmarshal([]byte(text), &value) == nil && reflect.DeepEqual(value, structured) ||
			len(fields) == 1 && reflect.DeepEqual(slices.Collect(maps.Values(fields))[0], text)
	})
}
