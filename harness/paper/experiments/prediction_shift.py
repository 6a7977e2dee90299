"""The paper's Theorem 1 and its two target leakage counterexamples, by simulation."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat

from harness.paper.experiments.base.experiment import Experiment
from harness.paper.experiments.base.results import ExperimentResults
from harness.paper.experiments.target_statistics import STATISTIC_LABELS
from harness.paper.experiments.theory import leakage, two_stumps
from harness.reporting import formatting
from harness.reporting.document import Block, Figure, Paragraph, Table, Text
from harness.reporting.figures import PAPER_STYLE, PlotStyle, Series, plot_curves
from harness.stats.estimate import Estimate, compute_weighted_sum

# The keys of the next three tables are stored in run.json.
SCHEME_STYLES = {
    "shared": PlotStyle(label="One shared sample", color="#444444", marker="v"),
    "independent": PlotStyle(label="Independent samples", color="#999999", marker="P"),
    "algorithm_1": PlotStyle(label="Algorithm 1", color="#0b3c7a", marker="o"),
}
ERROR_FUNCTIONS = {"shift": two_stumps.compute_shift, "offset": two_stumps.compute_offset}
EXAMPLE_LABELS = {"unique": "Every value unique", "constant": "One constant value"}

SIGN_REVERSAL_NOTE = (
    " In this example it reverses the bias and does not remove it: a row's residual no longer "
    "depends on the row's own label, but the second stump still averages the rows that the first "
    "was fitted to. The first rows, whose models are empty, add an offset."
)
MAX_BATCH_ROWS = 50_000  # summed over the repeats of a batch; it bounds the memory use


class PredictionShift(Experiment):
    c1: float
    c2: PositiveFloat
    sample_sizes: Annotated[tuple[Annotated[int, Field(ge=2)], ...], Field(min_length=1)]
    repeat_count: Annotated[int, Field(ge=2, alias="repeats")]
    leakage_row_count: Annotated[int, Field(ge=10, alias="leakage_rows")]
    leakage_repeat_count: Annotated[int, Field(ge=2, alias="leakage_repeats")]
    seed: NonNegativeInt

    title = "Prediction shift and leakage, by simulation"

    def run_simulation(self) -> dict[str, Any]:
        """Return the serialized estimates, nested as follows.

        "theorem" -> sample size -> scheme -> error name -> estimate
        "leakage" -> example -> statistic -> estimates of [training %, test %, their difference]
        """
        rng = np.random.default_rng(self.seed)
        return {
            "theorem": {
                str(n_rows): self._simulate_theorem(n_rows, rng)
                for n_rows in sorted(self.sample_sizes)
            },
            "leakage": {
                example: {
                    statistic: self._simulate_leakage(example, statistic, rng)
                    for statistic in STATISTIC_LABELS
                }
                for example in leakage.CATEGORY_GENERATORS
            },
        }

    def build_section(self, results: ExperimentResults) -> list[Block]:
        ratios = {scheme: self.estimate_bias_ratio(results, scheme) for scheme in SCHEME_STYLES}
        ratio_texts = {
            scheme: formatting.format_estimate(ratio, results.alpha, "")
            for scheme, ratio in ratios.items()
        }
        _, upper_bound = ratios["algorithm_1"].compute_interval(results.alpha)
        reversal_note = SIGN_REVERSAL_NOTE if upper_bound < 0 else ""
        return [
            Paragraph(
                f"Let y = {self.c1:g}·x₁ + {self.c2:g}·x₂ for two Bernoulli(½) features, and fit a "
                "stump on each in turn. Theorem 1 states that when both stumps use the same n "
                "rows, the expected error is b·(x₂ − ½) with b = −c₂/(n − 1), and that it is zero "
                "with independent samples. As a multiple of that formula, b is "
                f"{ratio_texts['shared']} with a shared sample and {ratio_texts['independent']} "
                "with independent ones. For the literal Algorithm 1, with its n models, it is "
                f"{ratio_texts['algorithm_1']}; the theorem makes no claim about that "
                f"algorithm.{reversal_note}"
            ),
            self._build_figure(results),
            self._build_theorem_table(results),
            self._build_leakage_table(results),
        ]

    def estimate_bias_ratio(self, results: ExperimentResults, scheme: str) -> Estimate:
        """Return the simulated bias over the theorem's, averaged over the sample sizes."""
        shifts = _read_errors(results, scheme, "shift")
        weights = [1 / self._compute_theorem_bias(n_rows) / len(shifts) for n_rows in shifts]
        return compute_weighted_sum(list(shifts.values()), weights)

    def _compute_theorem_bias(self, n_rows: float) -> float:
        return -self.c2 / (n_rows - 1)

    def _simulate_theorem(self, n_rows: int, rng: np.random.Generator) -> dict[str, Any]:
        coefficients = np.array([self.c1, self.c2])
        models: dict[str, list[np.ndarray]] = {scheme: [] for scheme in SCHEME_STYLES}
        batch_size = max(1, MAX_BATCH_ROWS // n_rows)
        for start in range(0, self.repeat_count, batch_size):
            shape = (2, min(batch_size, self.repeat_count - start), n_rows, 2)
            first, second = rng.integers(2, size=shape, dtype=bool)
            models["shared"].append(two_stumps.fit_plain((first, first), coefficients))
            models["independent"].append(two_stumps.fit_plain((first, second), coefficients))
            models["algorithm_1"].append(two_stumps.fit_algorithm_1(first, coefficients))
        return {
            scheme: {
                error_name: _serialize_mean(compute_error(np.concatenate(batches), coefficients))
                for error_name, compute_error in ERROR_FUNCTIONS.items()
            }
            for scheme, batches in models.items()
        }

    def _simulate_leakage(
        self, example: str, statistic: str, rng: np.random.Generator
    ) -> list[list[float]]:
        accuracies = [
            leakage.simulate_accuracies(example, statistic, self.leakage_row_count, rng)
            for _ in range(self.leakage_repeat_count)
        ]
        train, test = 100 * np.transpose(accuracies)
        return [_serialize_mean(samples) for samples in (train, test, train - test)]

    def _build_figure(self, results: ExperimentResults) -> Figure:
        series = [
            Series.from_estimates(style, _read_errors(results, scheme, "shift"), results.alpha)
            for scheme, style in SCHEME_STYLES.items()
        ]
        sizes = series[0].x
        theorem_biases = [self._compute_theorem_bias(n_rows) for n_rows in sizes]
        series.append(Series(PAPER_STYLE.with_label("Theorem 1"), sizes, theorem_biases))
        return Figure(
            "prediction_shift",
            f"The bias b against the sample size, over {self.repeat_count:,} samples at each size.",
            plot_curves({"": series}, "Rows, n", "Bias, b", zero_line=True),
        )

    def _build_theorem_table(self, results: ExperimentResults) -> Table:
        rows: list[list[Text]] = []
        for scheme, style in SCHEME_STYLES.items():
            offsets = _read_errors(results, scheme, "offset")
            for n_rows, shift in _read_errors(results, scheme, "shift").items():
                theorem_biases = {"shared": self._compute_theorem_bias(n_rows), "independent": 0.0}
                expected = theorem_biases.get(scheme)
                p_value_cell = formatting.MISSING_CELL
                if expected is not None:
                    p_value_cell = formatting.format_p_value(shift.shift_by(-expected).p_value)
                rows.append(
                    [
                        style.label,
                        formatting.format_number(n_rows, "d"),
                        formatting.format_change(shift.value, 4),
                        formatting.format_interval(shift, results.alpha, "+.4f"),
                        formatting.format_change(expected, 4),
                        p_value_cell,
                        formatting.format_change(offsets[n_rows].value, 4),
                    ]
                )
        interval_heading = formatting.format_interval_heading(results.alpha)
        return Table(
            "prediction_shift",
            "The simulated bias beside the theorem's, which omits terms of order 2⁻ⁿ. The "
            "p-value tests their difference. The offset is the mean error over all four inputs.",
            ["Scheme", "n", "b", interval_heading, "Theorem", "p", "Offset"],
            rows,
            is_grouped=True,
        )

    def _build_leakage_table(self, results: ExperimentResults) -> Table:
        rows: list[list[Text]] = []
        for example, estimates_by_statistic in results.record.simulation["leakage"].items():
            for statistic, estimates in estimates_by_statistic.items():
                train, test, gap = map(_deserialize_estimate, estimates)
                rows.append(
                    [
                        EXAMPLE_LABELS[example],
                        STATISTIC_LABELS[statistic],
                        formatting.format_number(train.value, ".1f"),
                        formatting.format_number(test.value, ".1f"),
                        formatting.format_change(gap.value, 1),
                        formatting.format_interval(gap, results.alpha, "+.1f"),
                    ]
                )
        interval_heading = formatting.format_interval_heading(results.alpha)
        return Table(
            "leakage",
            "The two counterexamples: one stump on the target statistic of an uninformative "
            f"column, with {self.leakage_row_count:,} random labels, over "
            f"{self.leakage_repeat_count} repeats. The paper predicts 100% training accuracy for "
            "greedy statistics of unique values, and for leave-one-out statistics of a constant. "
            "Any stump overfits slightly.",
            ["Column", "Statistic", "Training %", "Test %", "Gap", interval_heading],
            rows,
            is_grouped=True,
        )


def _serialize_mean(samples: np.ndarray) -> list[float]:
    """Return the mean of `samples` as stored: value, standard error, degrees of freedom."""
    mean = Estimate.from_samples(samples)
    return [mean.value, mean.standard_error, mean.degrees_of_freedom]


def _deserialize_estimate(stored: list[float]) -> Estimate:
    value, standard_error, degrees_of_freedom = stored
    return Estimate(value, standard_error, degrees_of_freedom)


def _read_errors(results: ExperimentResults, scheme: str, error_name: str) -> dict[int, Estimate]:
    """Return the simulated mean of one of `ERROR_FUNCTIONS`, by sample size."""
    return {
        int(n_rows): _deserialize_estimate(errors_by_scheme[scheme][error_name])
        for n_rows, errors_by_scheme in results.record.simulation["theorem"].items()
    }
