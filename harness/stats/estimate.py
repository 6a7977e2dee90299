"""Point estimates with standard errors, and linear combinations of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import stats

STATISTICAL_POWER = 0.8


class VarianceComponent(NamedTuple):
    variance: float
    degrees_of_freedom: float


@dataclass(frozen=True)
class Estimate:
    """A point estimate whose error, divided by `standard_error`, has Student's t distribution."""

    value: float
    standard_error: float
    degrees_of_freedom: float

    @classmethod
    def from_variances(cls, value: float, components: Iterable[VarianceComponent]) -> Self:
        """Return an estimate whose variance is the sum of the positive, independent `components`.

        The degrees of freedom follow the Welch–Satterthwaite equation.
        """
        components = [component for component in components if component.variance > 0]
        total_variance = sum(component.variance for component in components)
        denominator = sum(
            (component.variance / total_variance) ** 2 / component.degrees_of_freedom
            for component in components
        )
        degrees_of_freedom = 1 / denominator if denominator else np.inf
        return cls(float(value), float(np.sqrt(total_variance)), degrees_of_freedom)

    @classmethod
    def from_samples(cls, samples: np.ndarray) -> Self:
        """Return the mean of independent `samples`. One sample has an infinite standard error."""
        if len(samples) < 2:
            return cls(float(samples.mean()), np.inf, 1)
        return cls(float(samples.mean()), float(stats.sem(samples)), len(samples) - 1)

    def scale_by(self, factor: float) -> Estimate:
        """Return the estimate of `factor` times the true value."""
        standard_error = self.standard_error * abs(factor)
        return Estimate(self.value * factor, standard_error, self.degrees_of_freedom)

    def shift_by(self, offset: float) -> Estimate:
        """Return the estimate of the true value plus `offset`."""
        return Estimate(self.value + offset, self.standard_error, self.degrees_of_freedom)

    def compute_interval(self, alpha: float) -> tuple[float, float]:
        """Return the bounds of the two-sided confidence interval at level `1 - alpha`."""
        half_width = self._compute_t_quantile(1 - alpha / 2) * self.standard_error
        return self.value - half_width, self.value + half_width

    def interval_contains(self, value: float, alpha: float) -> bool:
        """Return whether `value` lies in the confidence interval at level `1 - alpha`."""
        lower_bound, upper_bound = self.compute_interval(alpha)
        return lower_bound <= value <= upper_bound

    @property
    def p_value(self) -> float:
        """The two-sided p-value for the null hypothesis that the true value is zero."""
        if self.standard_error == 0:
            return float(self.value == 0)
        return float(2 * stats.t.sf(abs(self.value) / self.standard_error, self.degrees_of_freedom))

    def is_within(self, margin: float, alpha: float) -> bool:
        """Return whether two one-sided tests (TOST) put the true value in (-margin, margin)."""
        lower_bound, upper_bound = self.compute_interval(2 * alpha)
        return -margin < lower_bound and upper_bound < margin

    def compute_detectable_effect(self, alpha: float) -> float:
        """Return the minimum detectable effect of a two-sided test at `STATISTICAL_POWER`."""
        critical_value = self._compute_t_quantile(1 - alpha / 2)
        return (critical_value + self._compute_t_quantile(STATISTICAL_POWER)) * self.standard_error

    def _compute_t_quantile(self, probability: float) -> float:
        return float(stats.t.ppf(probability, self.degrees_of_freedom))


def compute_weighted_sum(estimates: Sequence[Estimate], weights: Sequence[float]) -> Estimate:
    """Return the weighted sum of independent `estimates`."""
    terms = [estimate.scale_by(weight) for estimate, weight in zip(estimates, weights, strict=True)]
    return Estimate.from_variances(
        sum(term.value for term in terms),
        [VarianceComponent(term.standard_error**2, term.degrees_of_freedom) for term in terms],
    )


def average_estimates(estimates: Sequence[Estimate]) -> Estimate:
    """Return the unweighted mean of independent `estimates`, one per dataset.

    Datasets are fixed effects, so the confidence interval does not generalize to other datasets.
    """
    return compute_weighted_sum(estimates, [1 / len(estimates)] * len(estimates))
