"""The parameters of one fit, with every automatic value chosen from the table's shape."""

from dataclasses import dataclass
from enum import Enum, auto

from sklearn.utils import check_random_state

from harness.boosting.losses import Loss
from harness.boosting.parameters import EstimatorParameters, StatisticKind
from harness.boosting.runtime.thread_pool import resolve_thread_count

UNLIMITED = 2**31

_MAX_AUTOMATIC_ROUNDS = 2000
_DEFAULT_FIXED_ROUNDS = 200
_MIN_CROSS_VALIDATION_ROWS = 50
_LARGE_TABLE_ROWS = 100_000
_WIDE_TABLE_COLUMNS = 300
_REFERENCE_ROWS = 30_000  # the table size at which the learning rate formulas are anchored
_MAX_REUSED_COMBINATIONS = 8


class StoppingMode(Enum):
    """What determines the number of rounds."""

    FIXED = auto()
    CROSS_VALIDATION = auto()  # the loss on each bagging member's validation fold
    EVAL_SET = auto()  # the loss on the user's eval_set


@dataclass(frozen=True, kw_only=True)
class TrainingParameters:
    """Validated values of plain Python types. No field is optional."""

    stopping_mode: StoppingMode
    max_rounds: int
    early_stopping_rounds: int  # UNLIMITED unless stopping_mode is EVAL_SET
    learning_rate: float
    learning_rate_growth: float
    n_members: int

    is_ordered_boosting: bool
    is_time_ordered: bool
    n_permutations: int
    max_prefixes: int
    averages_permutations: bool
    fits_baseline: bool

    max_depth: int
    uses_hessians: bool  # the second-order gain in place of the cosine score
    min_split_gain: float
    l2_regularization: float
    n_newton_steps: int
    random_strength: float
    bagging_temperature: float
    row_fraction: float
    feature_fraction: float

    max_bins: int
    max_one_hot_categories: int  # up to this count, a feature gets one-hot splits
    min_statistic_categories: int  # from this count, it gets target statistics
    statistic_kind: StatisticKind
    uses_paper_statistics: bool
    target_encodes_numeric: bool
    max_combination_size: int
    max_new_combinations: int  # per split
    max_reused_combinations: int  # per split, among those that earlier trees chose
    combination_penalty: float
    marginalizes_unseen: bool

    cache_bytes: float
    n_threads: int
    shows_progress: bool
    seed: int


def resolve_parameters(
    requested: EstimatorParameters, loss: Loss, n_rows: int, n_columns: int
) -> TrainingParameters:
    """Replace each automatic value. docs/estimator.md lists the rules."""
    mode = _select_stopping_mode(requested, loss, n_rows)
    cross_validates = mode is StoppingMode.CROSS_VALIDATION
    is_large, is_wide = n_rows > _LARGE_TABLE_ROWS, n_columns > _WIDE_TABLE_COLUMNS
    default_rounds = _DEFAULT_FIXED_ROUNDS if mode is StoppingMode.FIXED else _MAX_AUTOMATIC_ROUNDS
    max_rounds = int(_get_or_default(requested.n_estimators, default_rounds))
    default_rate = _choose_learning_rate(mode, max_rounds, loss, n_rows)
    default_growth = 0.004 if cross_validates and requested.learning_rate is None else 0.0
    default_members = 1 if requested.time_ordered or not cross_validates else 2 if is_large else 4
    default_permutations = 1 if cross_validates or is_large else 3
    cache_megabytes = _get_or_default(requested.cache_megabytes, max(512, n_rows / 2000))
    return TrainingParameters(
        stopping_mode=mode,
        max_rounds=max_rounds,
        early_stopping_rounds=int(_get_or_default(requested.early_stopping_rounds, UNLIMITED)),
        learning_rate=_get_or_default(requested.learning_rate, default_rate),
        learning_rate_growth=_get_or_default(requested.rate_growth, default_growth),
        n_members=int(_get_or_default(requested.n_members, default_members)),
        is_ordered_boosting=requested.boosting == "ordered",
        is_time_ordered=bool(requested.time_ordered),
        n_permutations=int(_get_or_default(requested.n_permutations, default_permutations)),
        max_prefixes=int(_get_or_default(requested.max_prefixes, UNLIMITED)),
        averages_permutations=bool(requested.average_permutations),
        fits_baseline=bool(requested.start_from_mean),
        max_depth=int(requested.max_depth),
        uses_hessians=requested.split_score == "newton",
        min_split_gain=float(requested.min_split_gain),
        l2_regularization=float(requested.l2_regularization),
        n_newton_steps=int(requested.leaf_steps),
        random_strength=float(requested.random_strength),
        bagging_temperature=float(requested.bagging_temperature),
        row_fraction=_get_or_default(requested.subsample, 0.5 if is_large or is_wide else 0.8),
        feature_fraction=_get_or_default(requested.column_share, 0.5 if is_wide else 0.7),
        max_bins=int(_get_or_default(requested.max_bins, 64 if is_wide else 255)),
        max_one_hot_categories=int(max(requested.one_hot_max_size, requested.also_one_hot)),
        min_statistic_categories=max(1, int(requested.one_hot_max_size)) + 1,
        statistic_kind=StatisticKind[requested.target_statistic.upper()],
        uses_paper_statistics=requested.statistic_grid == "paper",
        target_encodes_numeric=bool(requested.numeric_statistics),
        max_combination_size=int(requested.max_combination_size),
        max_new_combinations=int(_get_or_default(requested.new_combinations, UNLIMITED)),
        max_reused_combinations=_MAX_REUSED_COMBINATIONS
        if requested.new_combinations
        else UNLIMITED,
        combination_penalty=_get_or_default(requested.combination_penalty, min(0.5, n_rows / 1e6)),
        marginalizes_unseen=bool(requested.marginalize_unseen),
        cache_bytes=cache_megabytes * 2**20,
        n_threads=resolve_thread_count(requested.n_jobs),
        shows_progress=int(requested.verbose or 0) > 0,
        seed=int(check_random_state(requested.random_state).randint(2**31)),
    )


def _get_or_default(value: float | None, default: float) -> float:
    return float(default if value is None else value)


def _select_stopping_mode(requested: EstimatorParameters, loss: Loss, n_rows: int) -> StoppingMode:
    if requested.early_stopping_rounds is not None:
        return StoppingMode.EVAL_SET
    if requested.n_estimators is None and loss.is_built_in and n_rows >= _MIN_CROSS_VALIDATION_ROWS:
        return StoppingMode.CROSS_VALIDATION
    return StoppingMode.FIXED


def _choose_learning_rate(mode: StoppingMode, max_rounds: int, loss: Loss, n_rows: int) -> float:
    relative_size = n_rows / _REFERENCE_ROWS
    if mode is not StoppingMode.FIXED:
        return min(max(0.05 * relative_size**0.4, 0.01), 0.3)
    is_binary = loss.n_classes == 2
    rate_at_1000_rounds = 0.04 * relative_size**0.45 if is_binary else 0.075 * relative_size**0.25
    return min(rate_at_1000_rounds * (1000 / max_rounds) ** 0.85, 0.3)
