package syntax

import "strings"

// A Cursor is a line of a text. Copy it to look ahead.
type Cursor struct {
	Text string
	// Start and End are the line's offsets, and Number counts lines from 1.
	Start, End, Number int
}

// FirstLine returns a cursor at the start of a text.
func FirstLine(text string) Cursor { return Cursor{Text: text, End: LineEnd(text, 0), Number: 1} }

// LineEnd returns the offset of the first line break from start on, or the length of the text.
func LineEnd(text string, start int) int {
	if i := strings.IndexByte(text[start:], '\n'); i >= 0 {
		return start + i
	}
	return len(text)
}

// Line returns the line without its end.
func (c *Cursor) Line() string { return c.Text[c.Start:c.End] }

// Done reports whether the cursor is past the last line.
func (c *Cursor) Done() bool { return c.Start == len(c.Text) }

// Advance moves to the next line.
func (c *Cursor) Advance() {
	c.Start = min(c.End+1, len(c.Text))
	c.End = LineEnd(c.Text, c.Start)
	c.Number++
}

// Below returns a cursor at the next line.
func (c *Cursor) Below() *Cursor {
	next := *c
	next.Advance()
	return &next
}

// SkipBlank moves to the first line that is not blank.
func (c *Cursor) SkipBlank() {
	for !c.Done() && IsBlank(c.Line()) {
		c.Advance()
	}
}

// DrawsOperator reports whether the line has a connector.
func (c *Cursor) DrawsOperator() bool { return ConnectorAt(c.Line()) >= 0 }
