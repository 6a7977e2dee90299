"""Forest plots and line plots as SVG. Markers and dashes distinguish series in grayscale."""

import io
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, NamedTuple, Protocol

import matplotlib
import matplotlib.figure
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from pydantic import Field

from harness.config import FrozenModel
from harness.stats.estimate import Estimate
from harness.text import escape_control_characters

Interval = tuple[float, float]

TEXT_WIDTH_INCHES = 6.65
MAX_PANELS_PER_ROW = 3
TICK_STEPS = (1, 2, 5, 10)
RC_PARAMS: Any = {
    "font.size": 7.5,
    "axes.titlesize": 8,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.labelsize": 7.5,
    "legend.frameon": False,
    "lines.linewidth": 1.1,
    "lines.markersize": 4.5,
    "text.parse_math": False,  # "$" in a label is literal
    "svg.hashsalt": "report",  # makes the SVG's element ids deterministic
}


class PlotStyleSpec(Protocol):
    """Any configuration object that specifies a label, a color and a marker."""

    @property
    def label(self) -> str: ...
    @property
    def color(self) -> str: ...
    @property
    def marker(self) -> str: ...


class PlotStyle(FrozenModel):
    """The appearance of one series in every figure. It is stored in run.json."""

    label: str
    color: Annotated[str, Field(alias="colour")]
    marker: str
    dashed: bool = False

    @classmethod
    def from_spec(cls, spec: PlotStyleSpec) -> PlotStyle:
        """Return a solid-line style with the label, color and marker of `spec`."""
        return cls(label=spec.label, color=spec.color, marker=spec.marker)

    def with_label(self, label: str) -> PlotStyle:
        """Return a copy whose label is `label`."""
        return self.model_copy(update={"label": label})


PAPER_STYLE = PlotStyle(label="The paper", color="black", marker="x", dashed=True)


class ForestRow(NamedTuple):
    """One row of a forest plot: an estimate, its interval and optionally the published value."""

    plot_style: PlotStyle
    value: float
    interval: Interval
    published: float | None = None


class Series(NamedTuple):
    """One line of a line plot. `intervals` is empty, or has one interval per value of `y`."""

    plot_style: PlotStyle
    x: Sequence[float]
    y: Sequence[float]
    intervals: Sequence[Interval] = ()

    @classmethod
    def from_estimates(
        cls, plot_style: PlotStyle, estimates: Mapping[int, Estimate], alpha: float
    ) -> Series:
        """Return the series of `estimates`, keyed by x, with intervals at level 1 - `alpha`."""
        return cls(
            plot_style,
            x=list(estimates),
            y=[estimate.value for estimate in estimates.values()],
            intervals=[estimate.compute_interval(alpha) for estimate in estimates.values()],
        )


def plot_forest(panels: Mapping[str, Sequence[ForestRow]], axis_label: str) -> str:
    """Return the SVG of a forest plot, with one panel per entry of `panels`, keyed by title.

    The panels share their row labels. Each has its own x scale, which always includes zero.
    """
    labels = list(dict.fromkeys(row.plot_style.label for rows in panels.values() for row in rows))

    def draw_panel(axes: Axes, rows: Sequence[ForestRow]) -> None:
        axes.axvline(0, color="0.6", linewidth=0.7)
        for row in rows:
            y = labels.index(row.plot_style.label)
            axes.errorbar(
                row.value,
                y,
                xerr=_compute_error_bar_lengths([row.value], [row.interval]),
                color=row.plot_style.color,
                marker=row.plot_style.marker,
            )
            if row.published is not None:
                axes.plot(
                    row.published,
                    y,
                    PAPER_STYLE.marker,
                    color=PAPER_STYLE.color,
                    label=PAPER_STYLE.label,
                )
        axes.set_yticks(range(len(labels)), map(escape_control_characters, labels))
        axes.set_ylim(len(labels) - 0.4, -0.6)
        axes.tick_params(axis="y", length=0, labelleft=axes.get_subplotspec().is_first_col())  # type: ignore[union-attr]
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=TICK_STEPS))
        axes.margins(x=0.08)

    panel_height_inches = 0.5 + 0.19 * len(labels)
    return _render_panels(panels, draw_panel, panel_height_inches, axis_label, y_label="")


def plot_curves(
    panels: Mapping[str, Sequence[Series]],
    x_label: str,
    y_label: str,
    *,
    log_x: bool = False,
    x_ticks: Sequence[float] = (),
    zero_line: bool = False,
) -> str:
    """Return the SVG of a line plot, with one panel per entry of `panels`, keyed by title.

    Each panel has its own scales. `zero_line` adds a horizontal line at y = 0.
    """

    def draw_panel(axes: Axes, panel_series: Sequence[Series]) -> None:
        if zero_line:
            axes.axhline(0, color="0.6", linewidth=0.7)
        for series in panel_series:
            _draw_series(axes, series)
        if log_x:
            _set_log_x_axis(axes)
        if x_ticks:
            axes.set_xticks(x_ticks)
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=TICK_STEPS))
        axes.margins(0.08)

    panel_height_inches = 1.55 if len(panels) > MAX_PANELS_PER_ROW else 1.9
    return _render_panels(panels, draw_panel, panel_height_inches, x_label, y_label)


def _render_panels[PanelData](
    panels: Mapping[str, PanelData],
    draw_panel: Callable[[Axes, PanelData], None],
    panel_height_inches: float,
    x_label: str,
    y_label: str,
) -> str:
    """Return the SVG of a grid of panels with shared axis labels and one legend."""
    column_count = 2 if len(panels) == 4 else min(len(panels), MAX_PANELS_PER_ROW)
    row_count = math.ceil(len(panels) / column_count)
    width_inches = TEXT_WIDTH_INCHES * (0.7 if column_count == 1 else 1)
    height_inches = row_count * panel_height_inches + 0.5
    with matplotlib.rc_context(RC_PARAMS):
        figure = matplotlib.figure.Figure((width_inches, height_inches), layout="constrained")
        legend_handles: dict[str, Any] = {}
        for panel_number, (title, data) in enumerate(panels.items(), start=1):
            axes = figure.add_subplot(row_count, column_count, panel_number)
            axes.set_title(escape_control_characters(title))
            draw_panel(axes, data)
            handles, labels = axes.get_legend_handles_labels()
            legend_handles |= dict(zip(labels, handles, strict=True))
        figure.supxlabel(escape_control_characters(x_label))
        if y_label:
            figure.supylabel(escape_control_characters(y_label))
        if legend_handles:
            figure.legend(
                legend_handles.values(),
                list(map(escape_control_characters, legend_handles)),
                loc="outside upper center",
                ncols=2 if column_count == 1 and len(legend_handles) > 3 else 4,
            )
        stream = io.StringIO()
        figure.savefig(stream, format="svg", metadata={"Date": None, "Creator": None})
    return stream.getvalue()


def _draw_series(axes: Axes, series: Series) -> None:
    style = series.plot_style
    line_style = "--" if style.dashed else "-"
    axes.errorbar(
        series.x,
        series.y,
        yerr=_compute_error_bar_lengths(series.y, series.intervals) if series.intervals else None,
        label=style.label,
        color=style.color,
        marker=style.marker,
        linestyle="none" if len(series.x) == 1 else line_style,
        elinewidth=0.7,
        capsize=1.5 if series.intervals else 0,
    )


def _set_log_x_axis(axes: Axes) -> None:
    """Make the x axis logarithmic, with fewer ticks per decade the wider its range is."""
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    if high > 300 * low:
        tick_multiples = [1]
    elif high > 8 * low:
        tick_multiples = [1, 3]
    else:
        tick_multiples = [1, 2, 3, 5]
    axes.xaxis.set_major_locator(LogLocator(subs=tick_multiples))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))


def _compute_error_bar_lengths(
    values: Sequence[float], intervals: Sequence[Interval]
) -> np.ndarray:
    """Return the distances to the lower and upper bounds, shape (2, n_values); 0 if unbounded."""
    return np.nan_to_num(np.abs(np.transpose(intervals) - np.asarray(values)), posinf=0)
