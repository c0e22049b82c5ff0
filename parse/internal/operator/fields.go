package operator

import (
	"slices"
	"strings"

	"github.com/sparkplan/sparkplan/parse/internal/syntax"
	"github.com/sparkplan/sparkplan/plan"
)

// metadata splits the "Key: value, Key: value" that follows a scan's columns in
// simple mode. Spark cuts values with their brackets open, so only the keys delimit
// them. What precedes the first key becomes an unlabelled field.
func (d *Decoder) metadata(text string, pos plan.Position) []plan.Field {
	fields, valueStart := d.fieldStack[:0], 0
	fields = append(fields, plan.Field{Pos: pos})
	endValue := func(end int) {
		fields[len(fields)-1].Value = strings.TrimSuffix(strings.TrimRight(text[valueStart:end], " \n"), ",")
	}
	for at := 0; ; {
		colon := strings.Index(text[at:], ": ")
		if colon < 0 {
			break
		}
		colon += at
		at = colon + len(": ")
		if start := keyStart(text, valueStart, colon); start >= 0 {
			endValue(start)
			valueStart = at
			fields = append(fields,
				plan.Field{Name: text[start:colon], Pos: plan.Position{Line: pos.Line, Column: pos.Column + at}})
		}
	}
	endValue(len(text))
	d.fieldStack = fields
	if fields[0].Value == "" {
		fields = fields[1:]
	}
	return slices.Clone(fields)
}

// keyStart returns where the key before text[colon] starts, or -1 if what stands there is no key.
func keyStart(text string, floor, colon int) int {
	start := colon
	for start > floor && syntax.IsLetter(text[start-1]) {
		start--
	}
	before := text[floor:start]
	if before != "" && !strings.HasSuffix(before, " ") && !strings.HasSuffix(before, "\n") {
		return -1
	}
	key := text[start:colon]
	followsComma := strings.HasSuffix(strings.TrimRight(before, " \n"), ",")
	if syntax.KnownField(key) && (floor == 0 || followsComma || strings.HasSuffix(key, "Filters")) {
		return start
	}
	followsValue := strings.HasSuffix(before, "], ") || strings.HasSuffix(before, "..., ") ||
		strings.HasSuffix(before, ">, ")
	if floor > 0 && syntax.IsUpper(text[start]) && followsValue {
		return start
	}
	return -1
}
