// Command sparkplan finds the problems in Apache Spark plans and event logs, and says how to fix them.
// Run "sparkplan --help", or see docs/command.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/sparkplan/sparkplan/internal/display"
	"github.com/sparkplan/sparkplan/report"
)

const description = `Find the problems in Apache Spark plans and event logs, and how to fix them.

Save what df.explain("formatted") prints, or take the job's event log, and run:

    sparkplan check plan.txt

Exit status: 0 clean; 1 a finding at --fail-on or above, or a regression; 2 an input or a flag could not be used.`

// A verb is a struct of flags that can run.
type verb interface {
	Run(context.Context) error
}

// verbs is the command line.
type verbs struct {
	Check    checkVerb    `cmd:"" help:"Find problems, and say how to fix them."`
	Run      runVerb      `cmd:"" help:"Run a job, and report its problems at their source lines."`
	Parse    parseVerb    `cmd:"" help:"Show the operator tree, with its shuffles, joins, UDFs and predicates."`
	Cost     costVerb     `cmd:"" help:"Estimate rows and bytes, judge each join, and size each shuffle."`
	Stages   stagesVerb   `cmd:"" help:"Show what an event log measured, stage by stage."`
	Profile  profileVerb  `cmd:"" help:"Say where a run's time went, and predict it on other cores."`
	Rank     rankVerb     `cmd:"" help:"Rank the jobs of many event logs by the core time that fixes would save."`
	Diff     diffVerb     `cmd:"" help:"Say what changed between two plans, folders or runs, and whether it got worse."`
	Baseline baselineVerb `cmd:"" help:"Record today's findings, so that 'check --baseline' fails only on new ones."`
	Rules    rulesVerb    `cmd:"" help:"List the rules and thresholds, or show one rule's page."`

	Version versionFlag `help:"Show the version."`
	Serve   serveVerb   `cmd:"" help:"Answer over HTTP, with a page to paste a plan into."`
	MCP     mcpVerb     `cmd:"" name:"mcp" help:"Answer a coding agent over the Model Context Protocol, on standard input and output."`
}

// An exitStatus is an error that has been reported, and only remains to end the process.
type exitStatus int

const (
	// exitFailed is for a finding at --fail-on or above, or a regression.
	exitFailed exitStatus = 1
	// exitUnusable is for an input or a flag that could not be used.
	exitUnusable exitStatus = 2
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Ctrl-C and a closed pipe end the process at once and quietly, as they do by default. Nothing is
// left to clean up: a download's file has no name.
func main() {
	spaceOutCollections()
	os.Exit(int(statusOf(run(context.Background(), os.Args[1:]))))
}

// verbsFor leaves out the verbs that the arguments do not name, since kong reads every flag of each at start-up.
func verbsFor(args []string) any {
	all := reflect.TypeFor[verbs]()
	chosen, named := all.FieldByNameFunc(func(name string) bool { return len(args) > 0 && strings.ToLower(name) == args[0] })
	version, _ := all.FieldByName("Version")
	if !named || chosen.Name == version.Name {
		return &verbs{}
	}
	return reflect.New(reflect.StructOf([]reflect.StructField{chosen, version})).Interface()
}

func newParser(args ...string) (*kong.Kong, error) {
	return kong.New(verbsFor(args), kong.Name("sparkplan"), kong.Description(description),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, FlagsLast: true, WrapUpperBound: widest}),
		kong.Vars{
			"input":        "Explain text, an event log, or a folder of either: " + inputForms,
			"logs":         "An event log, or a folder of them: " + inputForms,
			"checkFormats": formatsOf(report.Check.Formats()), "diffFormats": formatsOf(report.DiffFormats()),
		})
}

func run(ctx context.Context, args []string) error {
	parser, err := newParser(args...)
	if err != nil {
		return err
	}
	if len(args) == 0 {
		parser.Stdout, parser.Exit = stderr, func(int) { os.Exit(int(exitUnusable)) }
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if misuse, ok := errors.AsType[*kong.ParseError](err); ok {
		return fmt.Errorf("%w (see \"%s --help\")", err, verbOf(misuse.Context))
	} else if err != nil {
		return err
	}
	// Kong's own Run would keep its record of every argument, for each garbage collection to mark.
	return command.Selected().Target.Addr().Interface().(verb).Run(ctx)
}

// verbOf returns as much of the command as was understood, such as "sparkplan check".
func verbOf(command *kong.Context) string {
	if command == nil || command.Selected() == nil {
		return "sparkplan"
	}
	return command.Selected().FullPath()
}

// statusOf reports an error, unless that has been done, and returns its exit status.
func statusOf(err error) exitStatus {
	status, reported := errors.AsType[exitStatus](err)
	if err != nil && !reported {
		complain(err)
		return exitUnusable
	}
	return status
}

// complain writes an error to standard error.
func complain(err error) {
	for _, line := range display.Lines(err.Error()) {
		fmt.Fprintln(stderr, "sparkplan: "+line)
	}
}
