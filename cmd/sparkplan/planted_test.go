package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sparkplan/sparkplan/internal/testing/logtest"
	"github.com/sparkplan/sparkplan/internal/testing/plantest"
)

// The values of testdata/planted. Spark prints a binary key in hexadecimal.
var (
	plantedCredentials = []string{"hunter2", "0x68756E746572"}
	plantedValues      = []string{"alice", "4111111111", "4111122222", "4111133333", "4111144444", "4111155"}
)

// published lists the formats that hide literals by default.
var published = []string{"markdown", "sarif", "github"}

// TestPlantedValuesStayOut runs every verb that takes inputs, in every format that its help names,
// on real output of Spark with a marked value wherever it prints one.
func TestPlantedValuesStayOut(t *testing.T) {
	parser, err := newParser()
	require.NoError(t, err)
	inputs := plantedInputs(t)
	t.Chdir(t.TempDir())
	shown := ""
	for _, verb := range parser.Model.Children {
		if len(verb.Positional) == 0 || verb.Name == "rules" || verb.Name == "run" {
			continue // these read no file of Spark's
		}
		for _, flags := range flagsOf(verb) {
			hides := len(flags) == 0 || slices.ContainsFunc(flags, func(flag string) bool {
				return flag == "--hide-literals" || slices.Contains(published, flag)
			})
			var leaks []string
			for _, pair := range inputs {
				out := output(t, slices.Concat([]string{verb.Name}, flags, pair[2-len(verb.Positional):]))
				leaks = append(leaks, occurrences(out, plantedCredentials)...)
				if hides {
					leaks = append(leaks, occurrences(out, plantedValues)...)
				} else if strings.Contains(out, "alice") {
					shown = out
				}
			}
			assert.Empty(t, strings.Join(leaks[:min(len(leaks), 5)], "\n"), "%s %s", verb.Name, flags)
		}
	}
	assert.NotEmpty(t, shown, "the values do reach the formats that may show them")
}

// flagsOf returns each way to ask a verb for its output. That of a verb with no formats counts as published.
func flagsOf(verb *kong.Node) (ways [][]string) {
	flag := func(name string) int {
		return slices.IndexFunc(verb.Flags, func(f *kong.Flag) bool { return f.Name == name })
	}
	if flag("format") < 0 {
		return [][]string{nil}
	}
	for _, format := range regexp.MustCompile(`\b[a-z]{3,}\b`).FindAllString(verb.Flags[flag("format")].Help, -1) {
		ways = append(ways, []string{"-f", format})
		if flag("hide-literals") >= 0 && !slices.Contains(published, format) {
			ways = append(ways, []string{"-f", format, "--hide-literals"})
		}
		if flag("line") >= 0 && format == "text" {
			for _, line := range []string{"2", "3", "4", "5"} {
				ways = append(ways, []string{"--line", line}, []string{"--line", line, "--hide-literals"})
			}
		}
	}
	return ways
}

// output returns all that a command prints, and the files that it leaves in the working folder.
func output(t *testing.T, args []string) string {
	var out bytes.Buffer
	realOut, realErr := stdout, stderr
	stdout, stderr = &out, &out
	_ = statusOf(run(t.Context(), args))
	stdout, stderr = realOut, realErr
	require.NotContains(t, out.String(), "has no format", args)
	files, err := filepath.Glob("*")
	require.NoError(t, err)
	for _, file := range files {
		out.WriteString(readText(t, file))
		require.NoError(t, os.Remove(file))
	}
	return out.String()
}

func occurrences(text string, values []string) (found []string) {
	for _, value := range values {
		for rest := text; strings.Contains(rest, value); {
			at := strings.Index(rest, value)
			found = append(found, fmt.Sprintf("%q", rest[max(0, at-70):min(len(rest), at+50)]))
			rest = rest[min(len(rest), at+50):]
		}
	}
	return found
}

// plantedInputs returns pairs of an old input and a new one. The plans come a few to a folder,
// since a page or a comment shows only so many.
func plantedInputs(t *testing.T) (pairs [][]string) {
	const perFolder = 20
	log, other := plantest.Path("planted/local-planted.gz"), logtest.Path(t, "healthy")
	pairs = [][]string{{other, log}}
	for _, mode := range []string{"formatted", "simple", "extended", "cost"} {
		packed, err := gzip.NewReader(strings.NewReader(readText(t, plantest.Path("planted/"+mode+".txt.gz"))))
		require.NoError(t, err)
		text, err := io.ReadAll(packed)
		require.NoError(t, err)
		heading, _, _ := strings.Cut(string(text), "\n")
		plans := strings.Split(string(text), heading)[1:]
		if mode == "extended" || mode == "cost" { // their physical plans are those of simple mode
			plans = plans[len(plans)-perFolder:]
		}
		for some := range slices.Chunk(plans, perFolder) {
			folder := t.TempDir()
			for i, text := range some {
				require.NoError(t, os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".txt")), []byte(heading+text), 0o600))
			}
			pairs = append(pairs, []string{other, folder})
			other = folder
		}
	}
	return pairs
}

func readText(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}
