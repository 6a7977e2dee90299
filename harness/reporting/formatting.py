"""Formatting of numbers and verdicts. A Span has the rounded text and the unrounded value."""

import math
from collections.abc import Sequence

from harness.reporting.document import Span, TextStyle
from harness.stats.estimate import Estimate
from harness.stats.verdicts import Verdict

MISSING_CELL = Span("–", "muted")
MIN_DISPLAYED_P_VALUE = 0.001
VERDICT_STYLES: dict[Verdict, TextStyle] = {
    Verdict.BETTER: "success",
    Verdict.WORSE: "error",
    Verdict.INCONCLUSIVE: "muted",
}


def format_number(
    value: float | None, format_spec: str = ".4f", style: TextStyle = "plain"
) -> Span:
    """Format `value` with `format_spec`, omitting the sign if it rounds to zero.

    Return MISSING_CELL if `value` is None, NaN or infinite.
    """
    if value is None or not math.isfinite(value):
        return MISSING_CELL
    text = format(value, format_spec)
    rounds_to_zero = not text.strip("+-0.")
    text = text.lstrip("+-") if rounds_to_zero else text.replace("-", "\N{MINUS SIGN}")
    return Span(text, style, float(value))


def format_significant(value: float | None, digits: int = 3) -> Span:
    """Format `value` in fixed-point notation with at least `digits` significant digits."""
    exponent = math.floor(math.log10(abs(value))) if value and math.isfinite(value) else 0
    return format_number(value, f",.{max(digits - 1 - exponent, 0)}f")


def format_change(value: float | None, decimals: int = 2) -> Span:
    """Format `value` with an explicit sign and `decimals` decimal places."""
    return format_number(value, f"+.{decimals}f")


def format_interval(estimate: Estimate, alpha: float, format_spec: str = "+.2f") -> Span:
    """Format the confidence interval of `estimate` at level 1 - `alpha`."""
    return format_range(*estimate.compute_interval(alpha), format_spec)


def format_range(low: float, high: float, format_spec: str) -> Span:
    """Format "[low, high]", or return MISSING_CELL if a bound is not finite."""
    if not math.isfinite(high - low):
        return MISSING_CELL
    text = f"[{format_number(low, format_spec).text}, {format_number(high, format_spec).text}]"
    return Span(text, value=(low, high))


def format_interval_heading(alpha: float) -> str:
    """Return the column heading for intervals at level 1 - `alpha`, such as "95% interval"."""
    return f"{100 * (1 - alpha):g}% interval"


def format_estimate(
    estimate: Estimate, alpha: float, unit: str = "%", format_spec: str = "+.2f"
) -> str:
    """Return inline text such as "+1.20% [+0.80, +1.60]". An unbounded interval is omitted."""
    text = format_number(estimate.value, format_spec).text + unit
    interval = format_interval(estimate, alpha, format_spec)
    if interval is MISSING_CELL:
        return text
    return text + " " + interval.text.replace(" ", "\N{NO-BREAK SPACE}")


def format_p_value(p_value: float) -> Span:
    """Format `p_value` with three decimal places, or as "<0.001"."""
    if p_value < MIN_DISPLAYED_P_VALUE:
        return Span(f"<{MIN_DISPLAYED_P_VALUE}", value=p_value)
    return format_number(p_value, ".3f")


def format_verdict(verdict: Verdict, change: Estimate, alpha: float) -> Span:
    """Format `verdict`. If it is inconclusive, append the minimum detectable effect of `change`."""
    text = str(verdict)
    if verdict is Verdict.INCONCLUSIVE:
        detectable_effect = change.compute_detectable_effect(alpha)
        if math.isfinite(detectable_effect):
            text += f" (±{format_significant(detectable_effect, 2).text})"
    return Span(text, VERDICT_STYLES.get(verdict, "plain"))


def format_list(items: Sequence[str]) -> str:
    """Join `items` as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def format_count(count: int, noun: str) -> str:
    """Return `count` with the singular or the regular plural of `noun`, such as "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
