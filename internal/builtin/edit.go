package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/text"
)

type editInput struct {
	Path       string `json:"path"`
	OldText    string `json:"old_text"`
	NewText    string `json:"new_text"`
	ReplaceAll bool   `json:"replace_all,omitempty"`
	Encoding   string `json:"encoding,omitempty"`
}

func (k kit) editEffects(in editInput) helve.Effects {
	return writes(in.Path, func() (change, error) { return k.planEdit(in) })
}

func (k kit) edit(_ context.Context, in editInput) (helve.Result, error) {
	return k.commit(k.planEdit(in))
}

func (k kit) planEdit(in editInput) (change, error) {
	c, err := k.load(in.Path)
	if err != nil {
		return c, err
	}
	if !c.exists {
		return c, k.missing(c.place)
	}
	outcome, err := text.Edit{Old: in.OldText, New: in.NewText, All: in.ReplaceAll, Encoding: in.Encoding}.Apply(c.before)
	if miss, ok := errors.AsType[*text.NotFound](err); ok {
		help := cmp.Or(miss.Help, "Nothing like it is there. Call read_file, and copy old_text from the result exactly.")
		return c, errors.New("Text not found in " + in.Path + "\n" + help)
	} else if err != nil {
		return c, fmt.Errorf("%s: %w", in.Path, err)
	}

	c.after, c.report = outcome.File, fmt.Sprintf("Edited %s at line %d", in.Path, outcome.Lines[0])
	others := text.List(outcome.Lines[1:])
	if unlisted := outcome.Matches - len(outcome.Lines); unlisted > 0 {
		others += fmt.Sprintf(" and %d more", unlisted)
	}
	switch {
	case outcome.Loose:
		c.report += ". It matched only after ignoring trailing blanks and typographic quotes, dashes and spaces."
	case outcome.Matches > 1 && in.ReplaceAll:
		c.report += fmt.Sprintf(", %s (%d replacements)", others, outcome.Matches)
	case outcome.Matches > 1:
		c.report += fmt.Sprintf(". Other matches are unchanged; before this edit they were at lines %s.", others)
	}
	return c, nil
}
