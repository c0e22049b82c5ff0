package main

import (
	"context"
	"errors"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/sparkplan/sparkplan"
	"github.com/sparkplan/sparkplan/internal/units"
	"github.com/sparkplan/sparkplan/plan"
	"github.com/sparkplan/sparkplan/remote"
	"github.com/sparkplan/sparkplan/report"
)

// inputFlags say how inputs are read.
type inputFlags struct {
	accessFlags
	MaxPlanSize  byteSize `group:"Limits" placeholder:"256MiB" help:"Largest explain text."`
	MaxDepth     int      `group:"Limits" placeholder:"10000" help:"Deepest nesting of operators or expressions."`
	MaxLogSize   byteSize `group:"Limits" placeholder:"256GiB" help:"Largest event log, unpacked."`
	MaxEventSize byteSize `group:"Limits" placeholder:"256MiB" help:"Largest event in a log."`
}

// A byteSize is a flag such as "128MB".
type byteSize int64

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *byteSize) UnmarshalText(text []byte) error {
	n, err := units.ParseBytes(string(text))
	*s = byteSize(n)
	return err
}

func (f *inputFlags) limits() sparkplan.Limits {
	return sparkplan.Limits{
		PlanBytes: int64(f.MaxPlanSize), Depth: f.MaxDepth, LogBytes: int64(f.MaxLogSize), EventBytes: int(f.MaxEventSize),
	}
}

const (
	standardInput = "-"
	inputForms    = "a path, an address in a bucket or on a History Server, or - for standard input."
)

// inputs returns what the arguments name: files, folders, standard input and addresses.
func (f *inputFlags) inputs(ctx context.Context, args ...string) ([]sparkplan.Input, error) {
	return f.inputsStartedIn(ctx, plan.Interval{}, args)
}

func (f *inputFlags) inputsStartedIn(ctx context.Context, started plan.Interval, args []string) ([]sparkplan.Input, error) {
	access, err := f.access()
	if err != nil {
		return nil, err
	}
	access.Started = started
	client := remote.New(access)
	inputs := make([]sparkplan.Input, 0, len(args))
	for i, arg := range args {
		switch {
		case arg == "":
			return nil, errors.New("an input's name is empty")
		case arg == standardInput && slices.Contains(args[:i], standardInput):
			return nil, errors.New("standard input can be read only once")
		case arg == standardInput:
			inputs = append(inputs, sparkplan.Reader(arg, os.Stdin).StartedIn(started))
		case isAddress(arg) && strings.HasPrefix(arg, "file:"): // as spark.eventLog.dir has it
			inputs = append(inputs, sparkplan.Path(strings.TrimPrefix(arg[len("file:"):], "//")).StartedIn(started))
		case isAddress(arg):
			inputs = append(inputs, client.Inputs(ctx, arg)...)
		default:
			inputs = append(inputs, sparkplan.Path(arg).StartedIn(started))
		}
	}
	if animated(os.Stderr) {
		for i := range inputs {
			inputs[i] = inputs[i].WithProgress(progress.show)
		}
	}
	return inputs, nil
}

func isAddress(arg string) bool {
	if !remote.Is(arg) {
		return false
	}
	_, err := os.Stat(arg)
	return err != nil
}

// refuseAddress is for a flag that takes a path.
func refuseAddress(flag, path string) error {
	if isAddress(path) {
		return errors.New(flag + " takes a file on this machine, and no address")
	}
	return nil
}

// load reads the inputs for a verb that needs neither rules nor sizes.
func (f *inputFlags) load(ctx context.Context, args []string) (iter.Seq[*report.Result], error) {
	analyser, err := sparkplan.New(sparkplan.Options{Limits: f.limits()})
	if err != nil {
		return nil, err
	}
	inputs, err := f.inputs(ctx, args...)
	return analyser.Load(ctx, inputs...), err
}
