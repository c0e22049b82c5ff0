package display

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/sparkplan/sparkplan/internal/redact"
)

// JSON writes one object as it goes, with each field and each item of a list on a line of its own.
// Every string in it has credentials masked, and what a terminal would act on escaped.
type JSON struct {
	w       *bufio.Writer
	encoder *json.Encoder
	encoded bytes.Buffer
	// next is what comes before the next field, and nextItem before the next item of an open list.
	next, nextItem string
	// seen holds recent strings with their safe forms.
	seen map[string]string
	err  error
}

// NewJSON starts an object.
func NewJSON(w *bufio.Writer) *JSON {
	j := &JSON{w: w, next: "{\n", seen: map[string]string{}}
	j.encoder = json.NewEncoder(&j.encoded)
	j.encoder.SetEscapeHTML(false)
	return j
}

// Field writes a field, as package json encodes its value.
func (j *JSON) Field(name string, value any) {
	j.key(name)
	j.value(value)
}

// List starts a field whose value is the items that follow.
func (j *JSON) List(name string) {
	j.key(name)
	j.put("[")
	j.nextItem = "\n    "
}

// Item adds a value to the list last started. A [json.RawMessage] may be of any depth.
func (j *JSON) Item(value any) {
	j.put(j.nextItem)
	j.nextItem = ",\n    "
	j.value(value)
}

// List writes a field that holds all of items.
func List[T any](j *JSON, name string, items []T) {
	j.List(name)
	for _, item := range items {
		j.Item(item)
	}
}

// Close ends the object, and returns the first error of encoding. The writer keeps its own.
func (j *JSON) Close() error {
	j.endList()
	j.put("\n}\n")
	return j.err
}

func (j *JSON) key(name string) {
	j.endList()
	j.put(j.next + `  "` + name + `": `)
	j.next = ",\n"
}

func (j *JSON) endList() {
	if strings.HasPrefix(j.nextItem, ",") {
		j.put("\n  ]")
	} else if j.nextItem != "" {
		j.put("]")
	}
	j.nextItem = ""
}

func (j *JSON) put(text string) { _, _ = j.w.WriteString(text) } // Flush returns the error

func (j *JSON) value(value any) {
	encoded, raw := value.(json.RawMessage)
	if !raw {
		j.encoded.Reset()
		if err := j.encoder.Encode(value); err != nil {
			j.err = err
			j.encoded.WriteString("null")
		}
		encoded = bytes.TrimSpace(j.encoded.Bytes())
	}
	for text := string(encoded); text != ""; {
		start := strings.IndexByte(text, '"')
		if start < 0 {
			j.put(text)
			return
		}
		end := start + quotedLength(text[start:])
		j.put(text[:start])
		if strings.HasPrefix(text[end:], ":") {
			j.put(text[start:end])
		} else {
			j.put(j.safe(text[start:end]))
		}
		text = text[end:]
	}
}

// safe is [safeQuoted] with a short memory, since findings repeat their advice word for word.
func (j *JSON) safe(quoted string) string {
	const shortest, longest, most = 48, 1024, 512
	if len(quoted) < shortest || len(quoted) > longest {
		return safeQuoted(quoted)
	}
	safe, ok := j.seen[quoted]
	if !ok {
		if len(j.seen) == most {
			clear(j.seen)
		}
		quoted = strings.Clone(quoted) // or it would keep its whole item alive
		safe = safeQuoted(quoted)
		j.seen[quoted] = safe
	}
	return safe
}

// quotedLength returns the length of the JSON string that text starts with.
func quotedLength(text string) int {
	i := 1
	for ; text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i + 1
}

// safeQuoted returns a JSON string with credentials masked and unsafe characters escaped.
func safeQuoted(quoted string) string {
	text := quoted[1 : len(quoted)-1]
	if strings.Contains(text, `\`) {
		text = unquoted(quoted)
	}
	if masked := redact.String(text); masked != text {
		encoded, _ := json.Marshal(masked) // a string always encodes
		quoted = string(encoded)
	}
	if !strings.ContainsFunc(quoted, unsafe) {
		return quoted
	}
	var out strings.Builder
	for _, r := range quoted {
		if unsafe(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func unquoted(quoted string) (text string) {
	_ = json.Unmarshal([]byte(quoted), &text) // package json wrote it
	return text
}
