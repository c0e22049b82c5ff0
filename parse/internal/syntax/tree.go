package syntax

import (
	"slices"
	"strings"
)

// LevelWidth is the number of columns by which each level of a tree is indented.
const LevelWidth = 3

// TreeLine is one line of a tree, taken apart.
type TreeLine struct {
	// Text starts at the operator's name, at offset TextAt in the line.
	Text   string
	TextAt int
	// Column is where the operator starts, markers included. Its children's
	// connectors stand under that column.
	Column int
	// Connected reports a "+- " or ":- ", and Last the former: no sibling follows.
	Connected, Last bool
	// Barred reports a ":" one level left of the connector.
	Barred bool
	// Marked reports a codegen marker, and Codegen is its stage if it has one.
	Marked  bool
	Codegen int
}

// Indentation returns how many spaces and bars a line starts with.
func Indentation(line string) int {
	i := 0
	for i < len(line) && indents[line[i]] {
		i++
	}
	return i
}

// indents is a table, since a processor cannot predict which of the two comes next.
var indents = [256]bool{' ': true, ':': true}

// ConnectorAt returns the offset of a line's "+-" or ":-", or -1.
func ConnectorAt(line string) int {
	i := Indentation(line)
	switch {
	case i < len(line) && line[i] == '+':
	case i > 0 && line[i-1] == ':':
		i--
	default:
		return -1
	}
	if rest := line[i+1:]; rest == "-" || strings.HasPrefix(rest, "- ") {
		return i
	}
	return -1
}

// ReadTreeLine takes apart any line, with a connector or without.
func ReadTreeLine(line string) (t TreeLine) {
	if at := ConnectorAt(line); at >= 0 {
		t.Connected, t.Last, t.Column = true, line[at] == '+', at+LevelWidth
		t.Barred = at >= LevelWidth && line[at-LevelWidth] == ':'
	} else {
		t.Column = Indentation(line)
	}
	i := min(t.Column, len(line))
	for ; i < len(line) && isMarker(line[i]); i++ {
		if line[i] != '*' && line[i] != '^' {
			continue
		}
		t.Marked = true
		if strings.HasPrefix(line[i+1:], "(") {
			if stage, rest := LeadingNumber(line[i+2:]); strings.HasPrefix(rest, ")") {
				t.Codegen, i = max(stage, 0), len(line)-len(rest)
			}
		}
	}
	t.Text, t.TextAt = TrimEnd(line[i:]), i
	return t
}

// isMarker accepts what may precede a name: the marks of codegen, of a missing
// input and of an unresolved operator, and the dash of a root typed by hand.
func isMarker(c byte) bool {
	return c == '*' || c == ' ' || c == '^' || c == '!' || c == '\'' || c == '-'
}

// OutlineEntry is an operator's line in a formatted outline: "name (id)suffix".
type OutlineEntry struct {
	Name, Suffix string
	// ID is 0 where Spark prints "(unknown)".
	ID    int
	Found bool
}

// followsID accepts what Spark prints after an id, and the arrows and comments that people add.
func followsID(suffix string) bool {
	if suffix == "" || suffix[0] == ',' {
		return true
	}
	remark := strings.TrimLeft(suffix, " ")
	return slices.ContainsFunc([]string{"(columnar", "<-", "--", "//", "# ", "←"}, func(mark string) bool {
		return remark != suffix && strings.HasPrefix(remark, mark)
	})
}

// ReadOutlineEntry finds the id from the right, since names hold brackets of their own.
func ReadOutlineEntry(text string) OutlineEntry {
	const maxSuffixBrackets = 4
	end := len(text)
	for range maxSuffixBrackets {
		open := strings.LastIndexByte(text[:end], '(') - 1
		if open < 0 {
			break
		}
		id, rest := LeadingNumber(text[open+len(" ("):])
		if id < 0 {
			rest = strings.TrimPrefix(rest, "unknown")
		}
		if suffix, ok := strings.CutPrefix(rest, ")"); ok && text[open] == ' ' && followsID(suffix) {
			return OutlineEntry{Name: strings.TrimRight(text[:open], " "), Suffix: suffix, ID: max(id, 0), Found: true}
		}
		end = open
	}
	return OutlineEntry{Name: text}
}

// AdaptiveHeading reports whether a line of a tree is one such as "+- == Final Plan ==", given its [ConnectorAt].
func AdaptiveHeading(line string, connector int) bool {
	return connector >= 0 && strings.HasPrefix(line[connector+len("+-"):], " == ")
}
