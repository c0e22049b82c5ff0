package parse_test

import (
	"os"
	"runtime"
	"testing"
	"unsafe"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sparkplan/sparkplan/parse"
)

// Every operator, expression and column refers to the text, so the text outlives any that is kept.
func TestTheParserKeepsNothingOfAPlan(t *testing.T) {
	texts := map[string]weak.Pointer[byte]{}
	for _, path := range samples(t, "*/*/*.txt") {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		text := string(data)
		texts[path] = weak.Make(unsafe.StringData(text))
		_, _ = parse.AllString(text)
	}
	runtime.GC() // after a second one, the pool itself would be empty
	for path, text := range texts {
		assert.Nil(t, text.Value(), path)
	}
}
