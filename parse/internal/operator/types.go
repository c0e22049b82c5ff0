// Package operator turns what the text says about one operator into a typed node.
package operator

import (
	"strings"

	"github.com/sparkplan/sparkplan/parse/internal/syntax"
	"github.com/sparkplan/sparkplan/plan"
)

// Type is what an operator's name tells about it.
type Type struct {
	Kind   plan.Kind
	Engine plan.Engine
	Form   Form
	decode func(*Decoder) plan.Node
}

// Form says what Spark draws under an operator.
type Form uint8

// The forms.
const (
	// Open is any number of children: a command, a union or an unknown operator.
	Open Form = iota
	Leaf
	Unary
	Binary
	// Subquery is the wrapper that simple mode draws between a host and its subquery.
	Subquery
	// Logical marks a name that only logical plans have.
	Logical
)

// Inputs returns how many children the form needs.
func (f Form) Inputs() int {
	switch f {
	case Unary:
		return 1
	case Binary:
		return 2
	}
	return 0
}

// Known reports whether the name is a Spark operator's or a known vendor's.
func (t Type) Known() bool { return t.Kind != plan.KindUnknown }

// Lookup returns the type of the operator whose line starts with text.
func Lookup(text string) Type {
	word := FirstWord(text)
	switch rest := text[len(word):]; {
	case word == "Execute" || word == "GpuExecute":
		return command(FirstWord(strings.TrimPrefix(rest, " ")))
	case word == "Scan" && strings.HasPrefix(rest, " In-memory table"):
		word = "InMemoryTableScan"
	case word == "Scan" && strings.HasPrefix(rest, " OneRowRelation"):
		word = "OneRowRelation"
	}
	if t, ok := stock[word]; ok {
		return t
	}
	return vendorType(word)
}

// FirstWord returns the letters and digits that text starts with.
func FirstWord(text string) string {
	for i := range len(text) {
		if !syntax.IsAlphanumeric(text[i]) {
			return text[:i]
		}
	}
	return text
}

// stock holds the operators of Spark and of Delta Lake, by printed name.
var stock = index([]family{
	{Leaf, (*Decoder).scan, `Scan=FileScan=BatchedScan=HiveTableScan=PhysicalRDD BatchScan=ScanV2 MicroBatchScan
		ContinuousScan RealTimeStreamScan StreamingRelation=StreamingRelationV2`},
	{Leaf, (*Decoder).cacheScan, "InMemoryTableScan=InMemoryColumnarTableScan"},
	{Leaf, (*Decoder).localScan, "LocalTableScan"},
	{Leaf, (*Decoder).rangeScan, "Range"},
	{Leaf, (*Decoder).oneRow, "OneRowRelation"},
	{Open, (*Decoder).emptyRelation, "EmptyRelation"},

	{Unary, (*Decoder).project, "Project=TungstenProject"},
	{Unary, (*Decoder).filter, "Filter"},
	{Unary, (*Decoder).generate, "Generate"},
	{Unary, (*Decoder).expand, "Expand"},
	{Unary, (*Decoder).sample, "Sample"},
	{Open, (*Decoder).union, "Union"},
	{Unary, (*Decoder).sort, "Sort=TungstenSort"},
	{Unary, (*Decoder).limit, `LocalLimit GlobalLimit CollectLimit=Limit CollectTail StreamingLocalLimit
		StreamingGlobalLimit`},
	{Unary, (*Decoder).takeOrdered, "TakeOrderedAndProject"},
	{Unary, (*Decoder).passthrough, `ColumnarToRow RowToColumnar CollectMetrics DeltaInvariantChecker WriteFiles GroupPartitions
		passthrough=InputAdapter=CoalesceBatches`},

	{Unary, (*Decoder).exchange, "Exchange=TungstenExchange"},
	{Unary, (*Decoder).broadcast, "BroadcastExchange"},
	{Leaf, (*Decoder).reusedExchange, "ReusedExchange"},
	{Unary, (*Decoder).coalesce, "Coalesce"},
	{Binary, (*Decoder).join, `BroadcastHashJoin ShuffledHashJoin SortMergeJoin BroadcastNestedLoopJoin
		CartesianProduct StreamingSymmetricHashJoin`},

	{Unary, (*Decoder).aggregate, `HashAggregate=TungstenAggregate=NewAggregate ObjectHashAggregate SortAggregate`},
	{Unary, (*Decoder).window, "Window=RunningWindowFunction"},
	{Unary, (*Decoder).windowLimit, "WindowGroupLimit"},

	{Unary, (*Decoder).adaptive, "AdaptiveSparkPlan"},
	{Unary, (*Decoder).queryStage, "ShuffleQueryStage BroadcastQueryStage TableCacheQueryStage ResultQueryStage"},
	{Unary, (*Decoder).shuffleRead, "AQEShuffleRead=CustomShuffleReader"},
	{Subquery, (*Decoder).other, "Subquery ReusedSubquery SubqueryBroadcast SubqueryAdaptiveBroadcast " +
		"ProjectedBroadcastValueSubquery"},

	{Unary, (*Decoder).evalPython, "BatchEvalPython ArrowEvalPython"},
	{Unary, (*Decoder).pythonTableFunction, "BatchEvalPythonUDTF ArrowEvalPythonUDTF"},
	{Unary, (*Decoder).pythonMap, "MapInPandas MapInArrow=PythonMapInArrow"},
	{Unary, (*Decoder).pythonGroupMap, `FlatMapGroupsInPandas FlatMapGroupsInArrow FlatMapGroupsInPandasWithState
		TransformWithStateInPySpark=TransformWithStateInPandas`},
	{Binary, (*Decoder).pythonGroupMap, "FlatMapCoGroupsInPandas FlatMapCoGroupsInArrow"},
	{Unary, (*Decoder).pythonAggregate, "ArrowAggregatePython=AggregateInPandas"},
	{Unary, (*Decoder).pythonWindow, "ArrowWindowPython=WindowInPandas"},

	{Unary, (*Decoder).watermark, "EventTimeWatermark"},
	{Unary, (*Decoder).stateful, `StateStoreRestore StateStoreSave=StatefulStreamlineAggregate SessionWindowStateStoreRestore
		SessionWindowStateStoreSave StreamingDeduplicate StreamingDeduplicateWithinWatermark FlatMapGroupsWithState
		TransformWithState`},

	{Open, (*Decoder).connectorWrite, `AppendData=AppendDataExecV1 OverwriteByExpression=OverwriteByExpressionExecV1
		DeleteFromTable CreateTableAsSelect=AtomicCreateTableAsSelect ReplaceTableAsSelect=AtomicReplaceTableAsSelect`},
	{Unary, (*Decoder).connectorWrite, `AppendData OverwriteByExpression OverwritePartitionsDynamic ReplaceData
		WriteDelta WriteToDataSourceV2 WriteToContinuousDataSource`},

	{Unary, (*Decoder).objectOperator, `DeserializeToObject SerializeFromObject MapElements MapPartitions MapGroups
		AppendColumns AppendColumnsWithObject`},
	{Binary, (*Decoder).objectOperator, "CoGroup"},
	{Binary, (*Decoder).asOfJoin, "SortMergeAsOfJoin"},
	{Unary, (*Decoder).binBy, "BinBy"},
	{Unary, (*Decoder).other, "ProjectAggregationBuffer MapPartitionsExternalUDF InsertOnlyMerge"},
	// Sedona's spatial joins
	{Binary, (*Decoder).other, "RangeJoin DistanceJoin KNNJoin BroadcastIndexJoin"},
	{Unary, (*Decoder).other, "SpatialIndex"},
	{Unary, (*Decoder).other, `MergingSessions UpdatingSessions UpdateEventTimeColumn AttachDistributedSequence
		MergeRows=MergeRowsExec DeltaOptimizedWriter FlatMapGroupsInR FlatMapGroupsInRWithArrow
		MapPartitionsInRWithArrow SparkScriptTransformation=ScriptTransformation HiveScriptTransformation`},
	{Open, (*Decoder).other, `InMemoryRelation UnionLoop CommandResult MultiResult ExecutedCommand PythonWorkerLogs
		CreateTable ReplaceTable AtomicReplaceTable AlterTable DropTable RenameTable TruncateTable RefreshTable
		AddPartition DropPartition RenamePartition TruncatePartition CreateIndex DropIndex CreateNamespace
		DropNamespace AlterNamespaceSetProperties SetCatalogAndNamespace AddCheckConstraint CacheTable
		CacheTableAsSelect UncacheTable CreateVariable DropVariable SetVariable DescribeTable DescribeColumn
		DescribeNamespace ShowTables ShowTablesExtended ShowTablePartition ShowTableProperties ShowCreateTable
		ShowPartitions ShowFunctions ShowColumns ShowNamespaces
		DeclareCursor OpenCursor FetchCursor CloseCursor CreateTableLike DescribeTablePartition ShowViews DropView
		CreateV2View CreateV2MetricView AlterV2View AlterV2ViewSchemaBinding AlterV2ViewSetProperties AlterV2ViewUnsetProperties
		RenameV2View DescribeV2View DescribeV2ViewColumn ShowCreateV2View ShowV2ViewColumns ShowV2ViewProperties`},

	{Logical, (*Decoder).other, `Relation RelationV2 LogicalRelation LogicalRDD LocalRelation HiveTableRelation
		UnresolvedRelation SubqueryAlias Join Aggregate Repartition RepartitionByExpression ResolvedHint`},
})

// family is a row of the stock table. In names, "New=Old" gives an operator's other spellings.
// A later row replaces a name in an earlier one.
type family struct {
	form   Form
	decode func(*Decoder) plan.Node
	names  string
}

func index(families []family) map[string]Type {
	types := make(map[string]Type, 200)
	for _, f := range families {
		for spellings := range strings.FieldsSeq(f.names) {
			kind, _, _ := strings.Cut(spellings, "=")
			for name := range strings.SplitSeq(spellings, "=") {
				types[name] = Type{Kind: plan.Kind(kind), Engine: plan.Spark, Form: f.form, decode: f.decode}
			}
		}
	}
	return types
}

// command returns the type of "Execute name".
func command(name string) Type {
	t := Type{Engine: plan.Spark, decode: (*Decoder).command}
	if stockName, ok := strings.CutPrefix(name, "Gpu"); ok {
		name, t.Engine = stockName, plan.RAPIDS
	}
	t.Kind = plan.Kind(strings.TrimSpace("Execute " + name))
	return t
}
