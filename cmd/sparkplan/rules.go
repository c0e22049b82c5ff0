package main

import (
	"context"

	"github.com/sparkplan/sparkplan/report"
	"github.com/sparkplan/sparkplan/rules"
)

type rulesVerb struct {
	ID     string        `arg:"" optional:"" help:"The rule whose page to show, such as python-udf."`
	Format report.Format `short:"f" default:"text" help:"text, json or brief."`
	pageFlag
}

func (v *rulesVerb) Run(context.Context) error {
	opts := (&outputFlags{pageFlag: v.pageFlag}).options(v.Format)
	if v.ID == "" {
		return report.WriteRules(stdout, rules.Catalogue(), rules.Thresholds{}, opts)
	}
	rule, err := rules.Lookup(v.ID)
	if err != nil {
		return err
	}
	return report.WriteRule(stdout, rule, opts)
}
