package paste

import (
	"strings"
	"unicode/utf8"

	"github.com/sparkplan/sparkplan/parse/internal/syntax"
)

// Package syntax reads whole lines. This file recognises what is left of them in a damaged paste.

// headers are the titles of the sections of explain text.
var headers = [...]string{
	"== Physical Plan ==", "== Optimized Logical Plan ==", "== Analyzed Logical Plan ==", "== Parsed Logical Plan ==",
}

// scanKeys are the labels in a scan's description.
var scanKeys = [...]string{
	"Batched:", "Bucketed:", "DataFilters", "DictionaryFilters", "Format:", "Location:", "OptionalDataFilters",
	"PartitionCount", "PartitionFilters", "PushedAggregat", "PushedFilters", "PushedGroupBy", "ReadSchema",
	"RequiredDataFilters", "RuntimeFilters", "SelectedBucketsCount", "filters=",
}

// sparkWords are pieces of a plan that are as good as never in a literal.
var sparkWords = [...]string{
	"[plan_id=", "[numPartitions=", "Statistics(size", "rowCount=", "ENSURE_REQUIREMENTS",
	"hashpartitioning(", "isnotnull(", "InMemoryFileIndex", "DataFilters: ", "PartitionFilters: ",
	"PushedFilters: ", "ReadSchema: ", "functions=[", "output=[",
}

// drawing returns how many of the first bytes of s are indentation and bars.
func drawing(s string) int {
	i := syntax.Indentation(s)
	for i < len(s) && s[i] == '\t' {
		i += 1 + syntax.Indentation(s[i+1:])
	}
	if i > 0 && strings.HasPrefix(s[i-1:], ":- ") {
		return i - 1
	}
	return i
}

// startsConnector reports whether s starts with "+- " or ":- ".
func startsConnector(s string) bool {
	return len(s) >= 3 && (s[0] == '+' || s[0] == ':') && s[1] == '-' && s[2] == ' '
}

// isBranch reports whether s is a line of a tree, below its root.
func isBranch(s string) bool { return startsConnector(s[drawing(s):]) }

// isUnfinishedDrawing reports whether s is the start of a branch that stops before its operator.
func isUnfinishedDrawing(s string) bool {
	rest := s[drawing(s):]
	return len(s) >= narrowestPage &&
		(rest == "" || rest == "+" || rest == "-" || rest == "+-" || rest == "+- " || rest == ":- ")
}

// indexConnector returns the offset of the first connector that an operator or label follows, or -1.
func indexConnector(s string) int {
	for at := 1; at < len(s); at++ {
		n := strings.Index(s[at:], "- ")
		if n < 0 {
			break
		}
		at += n
		if startsConnector(s[at-1:]) && (startsOperator(s[at+2:]) || strings.HasPrefix(s[at+2:], "== ")) {
			return at - 1
		}
	}
	return -1
}

// startsOperator reports whether s starts like an operator: with a capital, after any markers.
func startsOperator(s string) bool {
	s = strings.TrimLeft(s[:min(len(s), len("^(1000) X"))], "*^'!~( )0123456789")
	return s != "" && syntax.IsUpper(s[0])
}

// isBlockHeader reports whether s starts like "(12) Filter", even if it is cut before the name.
func isBlockHeader(s string) bool {
	id, _ := syntax.BlockNumber(s)
	return id >= 0
}

// isField reports whether s starts like "Output [2]: " or "Join type: ".
func isField(s string) bool {
	const longestLabel = 40
	if s == "" || !syntax.IsUpper(s[0]) {
		return false
	}
	n := strings.IndexByte(s[:min(len(s), longestLabel)], ':')
	if n < 0 {
		return strings.HasPrefix(s, "Location [") // golden files mask it, colon and all
	}
	return (n+1 == len(s) || s[n+1] == ' ') && strings.IndexByte(s[:n], ',') < 0
}

// hasAttribute reports whether s holds a column with its id, such as "name#12".
func hasAttribute(s string) bool {
	for i := 1; i+1 < len(s); i++ {
		if s[i] == '#' && syntax.IsDigit(s[i+1]) &&
			(syntax.IsLetter(s[i-1]) || syntax.IsDigit(s[i-1]) || s[i-1] == ')' || s[i-1] == '_') {
			return true
		}
	}
	return false
}

// startsAttribute reports whether s starts with a column and its id, perhaps escaped for Markdown.
func startsAttribute(s string) bool {
	id := strings.TrimLeftFunc(s, func(r rune) bool { return isNameRune(r) || r == '\\' })
	return len(id) > 1 && id[0] == '#' && syntax.IsDigit(id[1])
}

// balance returns how many more brackets s opens than it closes.
func balance(s string) int {
	return strings.Count(s, "(") + strings.Count(s, "[") - strings.Count(s, ")") - strings.Count(s, "]")
}

// closesBracket reports whether s closes a bracket that it did not open, as the end of a literal does.
func closesBracket(s string) bool {
	depth := 0
	for i := 0; i < len(s) && depth >= 0; i++ {
		switch s[i] {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		}
	}
	return depth < 0
}

func isNameRune(r rune) bool { return r == '_' || r < utf8.RuneSelf && syntax.IsLetter(byte(r)) }

// digits returns how many digits s starts with.
func digits(s string) int {
	n := 0
	for n < len(s) && syntax.IsDigit(s[n]) {
		n++
	}
	return n
}

func containsAny(s string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(s, part) {
			return true
		}
	}
	return false
}

func startsAny(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}
