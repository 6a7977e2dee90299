"""The registry of libraries: the metadata of each, available without importing it.

A new library needs one entry here and one adapter in `harness.models.adapters`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from harness.config import Settings
from harness.errors import make_unknown_name_error
from harness.models.lightgbm_synonyms import LIGHTGBM_SYNONYMS

type BoostingMode = Literal["plain", "ordered"]

BOOSTING_MODES: tuple[BoostingMode, ...] = ("plain", "ordered")

# Every boosting adapter accepts these settings under these names.
N_ESTIMATORS = "n_estimators"
LEARNING_RATE = "learning_rate"
EARLY_STOPPING_ROUNDS = "early_stopping_rounds"


class CostCoefficients(NamedTuple):
    """A linear model of training time, fitted to the paper's datasets on two threads (±50%)."""

    column_nanoseconds: float  # per tree, row and column
    statistic_nanoseconds: float  # added per column that gets target statistics and combinations
    stopping_rate_sum: float  # learning rate times tree count at which early stopping tends to end


@dataclass(frozen=True)
class OrderedBoostingSupport:
    """The settings through which a library exposes the options of the paper's algorithm."""

    mode_settings: Mapping[BoostingMode, Settings]
    row_order_settings: Settings  # use the given row order as the only permutation
    make_combination_settings: Callable[[int], Settings]  # from the paper's c_max
    make_permutation_settings: Callable[[int], Settings]  # from the paper's s
    is_ordered: Callable[[Settings], bool]
    cost: CostCoefficients  # in Ordered mode
    target_statistic_setting: str | None = None  # None if only ordered statistics are available


@dataclass(frozen=True)
class Library:
    """One model library. Import paths are strings, so that no library loads before it is used."""

    name: str
    adapter_path: str
    distribution: str | None  # the package that supplies its version; None for our engine
    cost: CostCoefficients  # in Plain mode
    classifier_path: str | None = None  # None if the model's YAML file names the estimator
    regressor_path: str | None = None
    is_boosting: bool = True  # it takes N_ESTIMATORS and LEARNING_RATE, and can stop early
    needs_compilation: bool = False
    synonyms: Mapping[str, str] = field(default_factory=dict)  # alternative name -> canonical name
    ordered_boosting: OrderedBoostingSupport | None = None
    accepts_none_settings: bool = False  # otherwise a setting of None selects the default
    # Settings whose default depends on the tree count or the row count. A refit fixes them.
    automatic_settings: tuple[str, ...] = ()

    def get_canonical_name(self, name: str) -> str:
        """Return the name under which the adapter receives the setting `name`."""
        return self.synonyms.get(name, name)

    def get_mode_settings(self, mode: BoostingMode) -> Settings:
        """Return the settings that select `mode`; empty for a library that has only Plain mode."""
        return self.ordered_boosting.mode_settings[mode] if self.ordered_boosting else {}

    def get_cost(self, settings: Settings) -> CostCoefficients:
        """Return the cost coefficients of the boosting mode that `settings` select."""
        support = self.ordered_boosting
        return support.cost if support and support.is_ordered(settings) else self.cost


def _is_ours_ordered(settings: Settings) -> bool:
    default = "ordered" if settings.get("algorithm") == "paper" else "plain"
    return settings.get("boosting", default) == "ordered"


OURS = Library(
    name="ours",
    adapter_path="harness.models.adapters.ours:OursAdapter",
    distribution=None,
    cost=CostCoefficients(0.8, 15, 40),
    classifier_path="harness.boosting.OrderedBoostingClassifier",
    regressor_path="harness.boosting.OrderedBoostingRegressor",
    needs_compilation=True,
    automatic_settings=(LEARNING_RATE,),
    ordered_boosting=OrderedBoostingSupport(
        mode_settings={"plain": {"boosting": "plain"}, "ordered": {"boosting": "ordered"}},
        row_order_settings={"time_ordered": True},
        make_combination_settings=lambda size: {"max_combination_size": size},
        make_permutation_settings=lambda count: {"n_permutations": count},
        is_ordered=_is_ours_ordered,
        cost=CostCoefficients(2, 25, 45),
        target_statistic_setting="target_statistic",
    ),
)
CATBOOST = Library(
    name="catboost",
    adapter_path="harness.models.adapters.catboost:CatBoostAdapter",
    distribution="catboost",
    cost=CostCoefficients(2.5, 65, 40),
    classifier_path="catboost.CatBoostClassifier",
    regressor_path="catboost.CatBoostRegressor",
    synonyms={
        "iterations": N_ESTIMATORS,
        "num_trees": N_ESTIMATORS,
        "eta": LEARNING_RATE,
        "max_depth": "depth",
        "reg_lambda": "l2_leaf_reg",
        "max_bin": "border_count",
        "num_boost_round": N_ESTIMATORS,
        "od_wait": EARLY_STOPPING_ROUNDS,
        "objective": "loss_function",
        "colsample_bylevel": "rsm",
        "num_leaves": "max_leaves",
        "min_child_samples": "min_data_in_leaf",
    },
    automatic_settings=(
        LEARNING_RATE,
        "max_ctr_complexity",
        "leaf_estimation_iterations",
        "subsample",
    ),
    ordered_boosting=OrderedBoostingSupport(
        mode_settings={
            "plain": {"boosting_type": "Plain"},
            "ordered": {"boosting_type": "Ordered"},
        },
        row_order_settings={"has_time": True},
        make_combination_settings=lambda size: {"max_ctr_complexity": size},
        # CatBoost also counts the permutation that sets the final leaf values.
        make_permutation_settings=lambda count: {"permutation_count": count + 1},
        is_ordered=lambda settings: settings.get("boosting_type") == "Ordered",
        cost=CostCoefficients(9, 150, 45),
    ),
)
LIGHTGBM = Library(
    name="lightgbm",
    adapter_path="harness.models.adapters.lightgbm:LightGBMAdapter",
    distribution="lightgbm",
    cost=CostCoefficients(2.5, 0, 10),
    classifier_path="lightgbm.LGBMClassifier",
    regressor_path="lightgbm.LGBMRegressor",
    synonyms=LIGHTGBM_SYNONYMS,
)
XGBOOST = Library(
    name="xgboost",
    adapter_path="harness.models.adapters.xgboost:XGBoostAdapter",
    distribution="xgboost",
    cost=CostCoefficients(3.5, 0, 10),
    classifier_path="xgboost.XGBClassifier",
    regressor_path="xgboost.XGBRegressor",
    synonyms={
        "num_boost_round": N_ESTIMATORS,
        "eta": LEARNING_RATE,
        "alpha": "reg_alpha",
        "lambda": "reg_lambda",
        "min_split_loss": "gamma",
    },
)
SKLEARN = Library(
    name="sklearn",
    adapter_path="harness.models.adapters.sklearn:ScikitLearnAdapter",
    distribution="scikit-learn",
    cost=CostCoefficients(2, 0, 10),
    is_boosting=False,
    accepts_none_settings=True,
)

LIBRARIES = {library.name: library for library in (OURS, CATBOOST, LIGHTGBM, XGBOOST, SKLEARN)}


def get_library(name: str) -> Library:
    """Return the library that a model's `library` field names."""
    if name not in LIBRARIES:
        raise make_unknown_name_error("library", name, LIBRARIES)
    return LIBRARIES[name]
