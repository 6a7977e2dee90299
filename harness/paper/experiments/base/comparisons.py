"""Paired comparisons of groups of fits, as tables, forest plots and summary sentences."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from harness.datasets.dataset import DatasetInfo
from harness.models.registry import CATBOOST
from harness.paper.experiments.base.results import ExperimentResults, FitGroup
from harness.paper.published import BASELINES, LossName, get_published_values
from harness.reporting.document import Figure, Span, Table, Text
from harness.reporting.figures import ForestRow, PlotStyle, plot_forest
from harness.reporting.formatting import MISSING_CELL, format_count, format_list
from harness.stats.verdicts import HypothesisResult, Verdict, classify_changes

TREE_LIMIT_MARKER = "*"


@dataclass(frozen=True, eq=False)
class ComparisonRow:
    """One group of fits and the group that it is compared with.

    Attributes
    ----------
    dataset : DatasetInfo
        The dataset of both groups.
    plot_style : PlotStyle
        The row's label, color and marker.
    group, reference : FitGroup
        The candidate and the reference. In the reference's own row they are the same object.
    published_changes, published_losses : mapping
        The paper's change in percent and its loss for this row, by loss name. May be empty.
    """

    dataset: DatasetInfo
    plot_style: PlotStyle
    group: FitGroup
    reference: FitGroup
    published_changes: Mapping[LossName, float] = field(default_factory=dict)
    published_losses: Mapping[LossName, float] = field(default_factory=dict)

    @property
    def is_reference(self) -> bool:
        return self.group is self.reference


@dataclass(frozen=True)
class ComparisonColumn:
    """A column of a comparison table. The module `columns` has the predefined ones.

    Attributes
    ----------
    heading : str or callable
        The heading, or a function of the significance level that returns it.
    format_cell : callable
        Returns a row's cell, from the `Comparisons` and the `ComparisonRow`.
    is_detail : bool
        Whether the column is omitted in the terminal.
    marks_tree_limit : bool
        Whether its cells can contain `TREE_LIMIT_MARKER`, which needs a note.
    """

    heading: str | Callable[[float], str]
    format_cell: Callable[[Comparisons, ComparisonRow], Span]
    is_detail: bool = False
    marks_tree_limit: bool = False

    def with_heading(self, heading: str) -> ComparisonColumn:
        return replace(self, heading=heading)

    def format_heading(self, alpha: float) -> str:
        return self.heading if isinstance(self.heading, str) else self.heading(alpha)


class Comparisons:
    """The hypothesis tests of `rows`, which form one family for Holm's correction.

    Parameters
    ----------
    results : ExperimentResults
        The results that the rows' groups belong to.
    rows : iterable of ComparisonRow
        The rows, in table order.
    loss_name : {"logloss", "zero_one"}, default="logloss"
        The loss to compare.

    Attributes
    ----------
    tests : dict
        The `HypothesisResult` of each row that shares a seed with a reference other than itself.
    """

    def __init__(
        self,
        results: ExperimentResults,
        rows: Iterable[ComparisonRow],
        loss_name: LossName = "logloss",
    ) -> None:
        self.rows = list(rows)
        self.loss_name = loss_name
        self.alpha = results.alpha
        self._results = results
        changes = {
            row: change
            for row in self.rows
            if not row.is_reference
            and (change := row.group.estimate_change(row.reference, loss_name))
        }
        tests = classify_changes(list(changes.values()), results.run.statistics)
        self.tests: dict[ComparisonRow, HypothesisResult] = dict(zip(changes, tests, strict=True))

    @property
    def baseline_rows(self) -> list[ComparisonRow]:
        """The tested rows whose model belongs to one of the paper's baseline libraries."""
        baseline_styles = [
            self._results.get_plot_style(model)
            for model in self._results.models
            if self._results.get_library(model) in BASELINES
        ]
        return [row for row in self.tests if row.plot_style in baseline_styles]

    def build_table(
        self, name: str, caption: str, label_heading: str, columns: Sequence[ComparisonColumn]
    ) -> Table:
        """Return the table `name`: dataset, row label, then those of `columns` that have values."""
        headings = ["Dataset", label_heading]
        table_rows: list[list[Text]] = [
            [row.dataset.display_label, row.plot_style.label] for row in self.rows
        ]
        detail_headings, notes = set(), []
        for column in columns:
            cells = [column.format_cell(self, row) for row in self.rows]
            if all(cell is MISSING_CELL for cell in cells):
                continue
            headings.append(column.format_heading(self.alpha))
            for table_row, cell in zip(table_rows, cells, strict=True):
                table_row.append(cell)
            if column.is_detail:
                detail_headings.add(headings[-1])
            if column.marks_tree_limit and self._has_reached_tree_limit():
                notes = [f"{TREE_LIMIT_MARKER} Some of these fits reached the tree limit."]
        return Table(
            name,
            caption,
            headings,
            table_rows,
            notes,
            is_grouped=True,
            terminal_hidden_columns=detail_headings,
        )

    def build_forest_plot(self, name: str, caption: str, axis_label: str) -> list[Figure]:
        """Return a forest plot with a panel per dataset, as a list that is empty without tests."""
        panels: dict[str, list[ForestRow]] = {}
        for row, test in self.tests.items():
            forest_row = ForestRow(
                row.plot_style,
                test.change.value,
                test.change.compute_interval(self.alpha),
                row.published_changes.get(self.loss_name),
            )
            panels.setdefault(row.dataset.display_label, []).append(forest_row)
        return [Figure(name, caption, plot_forest(panels, axis_label))] if panels else []

    def summarize_verdicts(self, subject: str, rows: Iterable[ComparisonRow] | None = None) -> str:
        """Return a sentence that counts the verdicts of `rows` (default: all), and a space.

        For the `subject` "Plain is": "Plain is worse in 2 of 3 comparisons; 1 is inconclusive. ".
        """
        selected_rows = self.rows if rows is None else rows
        counts = Counter(self.tests[row].verdict for row in selected_rows if row in self.tests)
        total = format_count(counts.total(), "comparison")
        inconclusive_count = counts.pop(Verdict.INCONCLUSIVE, 0)
        if not counts:
            return "No difference is conclusive. " if inconclusive_count else ""
        verdicts = format_list([f"{verdict} in {count}" for verdict, count in counts.most_common()])
        sentence = f"{subject} {verdicts} of {total}"
        if inconclusive_count:
            verb = "is" if inconclusive_count == 1 else "are"
            sentence += f"; {inconclusive_count} {verb} inconclusive"
        return f"{sentence}. "

    def _has_reached_tree_limit(self) -> bool:
        return any(
            row.group.has_reached_tree_limit or row.reference.has_reached_tree_limit
            for row in self.rows
        )


def build_model_rows(
    results: ExperimentResults, reference: str, published_table: str, variant: str = ""
) -> list[ComparisonRow]:
    """Return a row for each dataset and model against the model `reference`, which comes first.

    The changes in `published_table` are against CatBoost, so other references get none.
    """
    has_published_reference = results.get_library(reference) is CATBOOST
    rows = []
    for dataset in results.datasets:
        for model in results.order_models(first=reference):
            library_name = results.get_library(model).name
            changes = get_published_values(published_table, dataset.name, library_name)
            rows.append(
                ComparisonRow(
                    dataset,
                    results.get_plot_style(model),
                    results.get_group(dataset, model, variant),
                    results.get_group(dataset, reference, variant),
                    published_changes=changes if has_published_reference else {},
                    published_losses=get_published_values("losses", dataset.name, model),
                )
            )
    return rows
