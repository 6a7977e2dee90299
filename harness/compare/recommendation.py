"""Select the model to recommend, and explain the selection and its evidence."""

from collections.abc import Sequence

from harness.compare.budget import DEFAULT_SPLITS
from harness.compare.configuration import CONSTANT_MODEL
from harness.compare.metric_labels import LOSS_LABELS
from harness.compare.ranking import ModelRanking, compute_strictest_alpha
from harness.config import StatisticsConfig
from harness.datasets.splitting import FOLD_COUNT
from harness.reporting.document import Span, Text
from harness.reporting.formatting import format_estimate, format_list, format_significant
from harness.stats.verdicts import Verdict

MIN_SPEEDUP = 1.5  # a smaller ratio of fit times is within timing noise
NEGLIGIBLE_FIT_SECONDS = 0.1


def select_recommended_model(rankings: Sequence[ModelRanking]) -> ModelRanking | None:
    """Return the best model, unless an equivalent model trains clearly faster.

    The constant baseline is never selected: the result is None if no other model has a ranking.
    """
    candidates = [ranking for ranking in rankings if ranking.model != CONSTANT_MODEL]
    return _select_faster_alternative(candidates, Verdict.EQUIVALENT) if candidates else None


def format_recommendation(
    rankings: Sequence[ModelRanking], loss_name: str, statistics: StatisticsConfig
) -> list[Text]:
    """Return a headline, followed by lines that compare the other models with the best."""
    recommended = select_recommended_model(rankings)
    if recommended is None:
        subject = "No model except the constant baseline" if rankings else "No model"
        return [Span(f"{subject} finished on every split, so there is no recommendation.", "error")]
    if len(rankings) == 1:
        headline = Span(f"Only {recommended.label} has a score.", "strong")
        return [[headline, " A recommendation needs a second model to compare it with."]]
    constant = next((ranking for ranking in rankings if ranking.model == CONSTANT_MODEL), None)
    if constant and constant.verdict is not Verdict.WORSE:
        return _format_unbeaten_constant(constant, rankings, loss_name, statistics)
    return [
        _format_headline(rankings, recommended, loss_name),
        *_format_equivalent_models(rankings, loss_name, statistics),
        *_format_inconclusive_models(rankings, recommended, loss_name, statistics),
        *_format_worse_models(rankings),
    ]


def _format_unbeaten_constant(
    constant: ModelRanking,
    rankings: Sequence[ModelRanking],
    loss_name: str,
    statistics: StatisticsConfig,
) -> list[Text]:
    """Distinguish a lack of evidence from evidence that the features are uninformative."""
    best = rankings[0]
    headline = "No model clearly beats the constant baseline."
    summary = f" {best.label} {_format_lowest_loss(best, loss_name)}"
    # The comparison that could show a gain: the baseline's with the best of the other models.
    tested = rankings[1] if constant is best else constant
    if tested.verdict is not Verdict.INCONCLUSIVE:
        advice = "A useful model needs more rows or more informative features."
        return [[Span(headline, "strong"), f"{summary} {advice}"]]
    assert tested.test_result
    change, n_splits = tested.test_result.change, len(best.results)
    has_apparent_gain = tested is constant and change.value > change.standard_error
    if n_splits < FOLD_COUNT or has_apparent_gain:
        noun = "splits" if n_splits < DEFAULT_SPLITS else "rows"
        headline = f"Too few {noun} to tell whether a model beats the constant baseline."
    advice = "More rows or more splits would show whether there is a gain."
    return [
        [Span(headline, "strong"), f"{summary} {advice}"],
        _format_inconclusive_result(tested, rankings, loss_name, statistics),
    ]


def _format_headline(
    rankings: Sequence[ModelRanking], recommended: ModelRanking, loss_name: str
) -> Text:
    """Return "Use MODEL" only if every other model is shown to be worse or equivalent."""
    best = rankings[0]
    lowest_loss = _format_lowest_loss(best, loss_name)
    inconclusive = _filter_by_verdict(rankings, Verdict.INCONCLUSIVE)
    is_best_recommended = recommended is best and not inconclusive
    reason = f" {'It' if is_best_recommended else best.label} {lowest_loss}"
    if recommended is not best:
        reason += f" {recommended.label} is equivalent and {_format_fit_times(recommended, best)}."
    if inconclusive:
        reason += f" The data does not rule out {_format_labels(inconclusive)}."
        return [Span("No clear winner.", "strong"), reason]
    return [Span(f"Use {recommended.label}.", "strong"), reason]


def _format_equivalent_models(
    rankings: Sequence[ModelRanking], loss_name: str, statistics: StatisticsConfig
) -> list[str]:
    margin = f"{statistics.margin_percent:g}% of its {LOSS_LABELS[loss_name]}"
    if equivalent := _filter_by_verdict(rankings, Verdict.EQUIVALENT):
        best = rankings[0]
        fastest = _select_fastest([best, *equivalent])
        return [
            f"Equivalent to {best.label}, within {margin}: {_format_labels(equivalent)}. "
            f"The fastest of these to train is {fastest.label}, at {_format_fit_time(fastest)} "
            "per fit."
        ]
    return [f"No other model is shown to be within {margin}."]


def _format_inconclusive_models(
    rankings: Sequence[ModelRanking],
    recommended: ModelRanking,
    loss_name: str,
    statistics: StatisticsConfig,
) -> list[str]:
    lines = [
        _format_inconclusive_result(ranking, rankings, loss_name, statistics)
        for ranking in _filter_by_verdict(rankings, Verdict.INCONCLUSIVE)
    ]
    alternative = _select_faster_alternative(rankings, Verdict.INCONCLUSIVE)
    if _is_clearly_faster(alternative, recommended):
        lines.append(
            f"If a difference of that size does not matter to you, {alternative.label} "
            f"{_format_fit_times(alternative, recommended)}."
        )
    return lines


def _format_inconclusive_result(
    ranking: ModelRanking,
    rankings: Sequence[ModelRanking],
    loss_name: str,
    statistics: StatisticsConfig,
) -> str:
    assert ranking.test_result
    best, change, alpha = rankings[0], ranking.test_result.change, statistics.alpha
    change_text = f"its {LOSS_LABELS[loss_name]} is {format_estimate(change, alpha)}"
    if not change.interval_contains(0, alpha):
        return (
            f"{ranking.label} appears worse than {best.label}: {change_text}. That is not "
            "significant after the correction for multiple comparisons "
            f"(adjusted p = {ranking.test_result.adjusted_p_value:.2f})."
        )
    strictest_alpha = compute_strictest_alpha(rankings, alpha)
    detectable_effect = format_significant(
        change.compute_detectable_effect(strictest_alpha), 2
    ).text
    return (
        f"The data cannot distinguish {ranking.label} from {best.label}: {change_text}, and these "
        f"splits would reliably detect only {detectable_effect}% or more."
    )


def _format_worse_models(rankings: Sequence[ModelRanking]) -> list[str]:
    entries = [
        f"{ranking.label} (+{format_significant(ranking.test_result.change.value, 2).text}%)"
        for ranking in _filter_by_verdict(rankings, Verdict.WORSE)
        if ranking.test_result
    ]
    return [f"Worse than {rankings[0].label}: {format_list(entries)}."] if entries else []


def _filter_by_verdict(rankings: Sequence[ModelRanking], verdict: Verdict) -> list[ModelRanking]:
    return [ranking for ranking in rankings if ranking.verdict is verdict]


def _select_fastest(rankings: Sequence[ModelRanking]) -> ModelRanking:
    return min(rankings, key=lambda ranking: ranking.fit_seconds)


def _select_faster_alternative(rankings: Sequence[ModelRanking], verdict: Verdict) -> ModelRanking:
    """Return the fastest model with `verdict` if it is clearly faster, or else the best model."""
    best = rankings[0]
    fastest = _select_fastest([best, *_filter_by_verdict(rankings, verdict)])
    return fastest if _is_clearly_faster(fastest, best) else best


def _is_clearly_faster(candidate: ModelRanking, reference: ModelRanking) -> bool:
    return max(candidate.fit_seconds * MIN_SPEEDUP, NEGLIGIBLE_FIT_SECONDS) < reference.fit_seconds


def _format_lowest_loss(best: ModelRanking, loss_name: str) -> str:
    loss = format_significant(best.means[loss_name], 4).text
    return f"has the lowest {LOSS_LABELS[loss_name]}, {loss}."


def _format_fit_time(ranking: ModelRanking) -> str:
    return f"{format_significant(ranking.fit_seconds, 2).text} s"


def _format_fit_times(candidate: ModelRanking, reference: ModelRanking) -> str:
    return f"trains in {_format_fit_time(candidate)} against {_format_fit_time(reference)}"


def _format_labels(rankings: Sequence[ModelRanking]) -> str:
    return format_list([ranking.label for ranking in rankings])
