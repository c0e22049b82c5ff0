package operator

import (
	"strings"

	"github.com/sparkplan/sparkplan/parse/internal/expr"
	"github.com/sparkplan/sparkplan/parse/internal/syntax"
	"github.com/sparkplan/sparkplan/plan"
)

// executorBroadcast is the origin of a Databricks shuffle that is really a broadcast.
const executorBroadcast plan.Origin = "EXECUTOR_BROADCAST"

func (d *Decoder) exchange() plan.Node {
	r := d.arguments()
	d.needs(!r.Done())
	if r.Take("(coordinator id: ") { // Spark 2's adaptive execution
		_, rest, _ := strings.Cut(r.Rest(), ") ")
		r = d.rest(rest)
	}
	d.op.Output = d.input(0)
	n := &plan.Exchange{Operator: d.op, Partitioning: d.partitioning(&r)}
	n.OldID = !n.Bare && n.Engine == plan.Spark && !strings.Contains(r.Rest(), "plan_id=")
	d.expects(n.Partitioning.Scheme != plan.SchemeOther || strings.Contains(n.Partitioning.Text, "("))
	return finishExchange(n, &r)
}

// finishExchange reads the arguments after the partitioning.
func finishExchange(n *plan.Exchange, r *expr.Reader) plan.Node {
	for !r.Done() {
		argument := r.Raw()
		if origin := originOf(argument); origin != plan.OriginUnknown && n.Origin == plan.OriginUnknown {
			n.Origin = origin
		} else if n.PlanID == 0 {
			n.PlanID = PlanID(argument)
		}
	}
	if n.Origin == executorBroadcast {
		return AsBroadcast(n)
	}
	return n
}

// AsBroadcast returns the node for a shuffle to one partition that serves as a broadcast.
func AsBroadcast(e *plan.Exchange) *plan.BroadcastExchange {
	broadcast := &plan.BroadcastExchange{Operator: e.Operator, OnExecutors: true, PlanID: e.PlanID}
	broadcast.Kind = plan.KindBroadcastExchange
	return broadcast
}

// finishPhotonExchange hands a map stage's arguments to the sink below it.
func (d *Decoder) finishPhotonExchange() {
	if sink, ok := d.op.Child(0).(*plan.Exchange); ok && strings.HasSuffix(d.op.Name, "MapStage") {
		r := d.arguments()
		d.op.Children[0] = finishExchange(sink, &r)
	}
}

func originOf(argument string) plan.Origin {
	switch argument {
	case "false", "REPARTITION_WITH_NUM": // Spark 3.0 and 3.1
		return plan.RepartitionByNum
	case "REPARTITION":
		return plan.RepartitionByCol
	}
	if len(argument) > 1 && syntax.IsUpper(argument[0]) && syntax.IsUpper(argument[1]) && FirstWord(argument) == argument {
		return plan.Origin(argument)
	}
	return plan.OriginUnknown
}

// PlanID returns the number in the last "[plan_id=7]" or "[id=#7]" of text, or 0.
func PlanID(text string) int {
	at := strings.LastIndex(text, "id=")
	if at < 0 || !strings.HasSuffix(text[:at], "[") && !strings.HasSuffix(text[:at], "[plan_") {
		return 0
	}
	number, _, _ := strings.Cut(text[at+len("id="):], "]")
	return integer[int](strings.TrimPrefix(number, "#")).Value
}

func (d *Decoder) partitioning(r *expr.Reader) plan.Partitioning {
	text := r.Rest()
	word := FirstWord(text)
	p := plan.Partitioning{Scheme: schemeOf(word)}
	switch keyed := p.Scheme == plan.SchemeHash || p.Scheme == plan.SchemeRange; {
	case keyed && r.Take(word) && r.Take("("):
		p.Keys = r.Args()
		d.takeCount(&p)
	case p.Scheme == plan.SchemeSingle:
		r.Raw()
		p.Keys.Complete, p.Count = true, plan.Some(1)
	default:
		raw := r.Raw()
		last := raw[strings.LastIndexAny(raw, "( ")+1:]
		p.Keys.Complete, p.Count = p.Scheme == plan.SchemeRoundRobin, integer[int](strings.TrimSuffix(last, ")"))
	}
	p.Text = strings.TrimSuffix(text[:len(text)-len(r.Rest())], ", ")
	return p
}

// takeCount moves the last argument of a partitioning from its keys to its count.
func (d *Decoder) takeCount(p *plan.Partitioning) {
	last, log := len(p.Keys.Items)-1, &d.Scope.Log
	if last < 0 || !p.Keys.Complete {
		return
	}
	if argument, ok := p.Keys.Items[last].(*plan.Literal); ok {
		p.Keys.Items, p.Count = p.Keys.Items[:last:last], integer[int](argument.Text)
		log.Expressions = log.Expressions[:len(log.Expressions)-1]
		if strings.HasSuffix(argument.Text, "Mode") && d.op.Engine == plan.RAPIDS { // its hash function follows the count
			d.takeCount(p)
		}
	}
}

func schemeOf(word string) plan.Scheme {
	switch strings.TrimPrefix(word, "gpu") {
	case "":
		return plan.SchemeUnknown
	case "hashpartitioning", "nullawarehashpartitioning":
		return plan.SchemeHash
	case "rangepartitioning":
		return plan.SchemeRange
	case "RoundRobinPartitioning", "roundrobinpartitioning":
		return plan.SchemeRoundRobin
	case "SinglePartition", "singlepartitioning":
		return plan.SchemeSingle
	}
	return plan.SchemeOther
}

// broadcast skips the mode's keys: they are positions packed into a long, and the join has the real ones.
func (d *Decoder) broadcast() plan.Node {
	r := d.arguments()
	text := r.Rest()
	d.op.Output = d.input(0)
	return &plan.BroadcastExchange{
		Operator:  d.op,
		Hashed:    r.At("HashedRelationBroadcastMode"),
		NullAware: strings.Contains(text, "),true)"),
		PlanID:    PlanID(text),
	}
}

func (d *Decoder) reusedExchange() plan.Node {
	d.op.Output = d.statedOutput()
	if !d.line.Formatted {
		r := d.arguments()
		d.op.Output = r.Columns()
		if !r.Done() && len(d.op.Output.Items) == 0 {
			d.op.Output = noColumns
		}
	}
	return &plan.ReusedExchange{Operator: d.op}
}

func (d *Decoder) coalesce() plan.Node {
	r := d.arguments()
	d.needs(!r.Done())
	d.op.Output = d.input(0)
	n := &plan.Coalesce{Operator: d.op}
	for !r.Done() && !n.Count.Known {
		n.Count = integer[int](r.Raw())
	}
	return n
}
