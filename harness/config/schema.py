"""The configuration schema. The files under conf/ set and document the values."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from harness.errors import HarnessError

Settings = dict[str, Any]
Fraction = Annotated[float, Field(gt=0, lt=1)]
CategoricalEncoding = Literal["native", "ordered_statistic", "aligned_ordered_statistic", "one_hot"]
StatisticPrior = Literal["uniform", "base_rate"]
DistributionName = Literal[
    "uniform", "log_uniform", "zero_or_log_uniform", "integer", "log_integer", "choice"
]


class FrozenModel(BaseModel):
    """An immutable value that rejects unknown fields.

    Where a field has an alias, the alias is its key in YAML files, overrides and stored JSON.
    """

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        validate_by_name=True,
        serialize_by_alias=True,
    )


class OpenMLSpec(FrozenModel):
    """A dataset on OpenML."""

    id: PositiveInt
    target: str | None = None  # None selects OpenML's default target


class AuthorsSplitSpec(FrozenModel):
    """The train and test indices that the paper's authors published."""

    name: str | None = None  # the dataset that the indices belong to, if it is a different one
    path: str  # in the authors' repository
    digest: str  # of the test indices


class DatasetSpec(FrozenModel):
    """The source, integrity checks and preprocessing of a binary classification dataset."""

    label: str
    files: tuple[str, ...] = ()  # relative to data_dir or config_dir, or absolute
    reader: Literal["auto", "csv", "uci_adult", "kdd2009", "libsvm"] = "auto"
    embedded: str | None = None
    openml: OpenMLSpec | None = None
    download_instructions: Annotated[str, Field(alias="how_to_get")] = ""
    substitute_for: Annotated[str | None, Field(alias="stands_in_for")] = None

    target: str
    positive: str = ""  # the positive class's label; optional with `reader: auto`
    head: PositiveInt | None = None  # number of leading rows to keep
    missing: tuple[str, ...] = ("",)  # tokens that denote a missing value
    drop: tuple[str, ...] = ()
    dates: dict[str, str] = {}  # column -> format; replaced by year, month, day and weekday
    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] | None = None  # if given, every other column is categorical

    # Expected values, checked on loading.
    rows: PositiveInt | None = None
    columns: PositiveInt | None = None  # feature count, excluding `drop`
    positives: PositiveInt | None = None
    labels_digest: str | None = None  # verifies the row order

    split: Literal["seeded", "authors", "uci"] = "seeded"
    split_seed: NonNegativeInt = 0
    authors_split: AuthorsSplitSpec | None = None
    uci_train_rows: PositiveInt | None = None
    searchable: bool = True  # if False, tuning=search selects only the tree count


class EarlyStoppingConfig(FrozenModel):
    """Selection of the tree count on a validation set held out of the training set."""

    early_stopping_rounds: Annotated[PositiveInt, Field(alias="patience")]
    validation_fraction: Annotated[Fraction, Field(alias="validation_share")] = 0.15
    refit: bool = False  # then train that many trees on the whole training set


class SearchDistribution(FrozenModel):
    """The search space of one setting. `values` holds [low, high], or the list of choices."""

    distribution: Annotated[DistributionName, Field(alias="draw")]
    values: Annotated[tuple[Any, ...], Field(min_length=2)]


class ModelSpec(FrozenModel):
    """A file in conf/model/: a library, its settings and its search space."""

    label: str
    library: str  # a name in harness.models.registry
    classifier: str | None = None  # import paths, for a library with no fixed estimator classes
    regressor: str | None = None
    categoricals: CategoricalEncoding = "native"
    # Of the ordered statistics. None is "uniform" in `harness run` and "base_rate" in a comparison.
    statistic_prior: StatisticPrior | None = None
    settings: Settings = {}
    overrides: Settings = {}  # from the command line; they take precedence over tuned settings
    tuned: bool = False  # whether `tuning=` applies in the paper's experiments
    stopping: EarlyStoppingConfig | None = None
    published_as: str | None = None  # its key in conf/published/settings.yaml
    published_names: dict[str, str] = {}  # published setting name -> this model's setting name
    search: dict[str, SearchDistribution] = {}
    color: Annotated[str, Field(alias="colour")] = "#777777"
    marker: str = "P"

    @model_validator(mode="before")
    @classmethod
    def reject_on_groups(cls, values: Any) -> Any:
        if isinstance(values, dict) and "on_groups" in values:
            raise HarnessError(
                f"Delete on_groups from the model '{values.get('label')}': groups now reach our "
                "estimator's own folds."
            )
        return values


class TuningConfig(FrozenModel):
    """The tuning method, and the budget of each search."""

    method: Literal["published", "defaults", "search"]
    trials: PositiveInt
    folds: Annotated[int, Field(ge=2)]
    max_trees: PositiveInt
    early_stopping_rounds: Annotated[PositiveInt | None, Field(alias="patience")]
    budget_seconds: PositiveFloat | None = None
    seed: NonNegativeInt


class AblationConfig(FrozenModel):
    """The base configuration that all ablation experiments share."""

    seeds: PositiveInt
    catboost_seeds: PositiveInt | None = None
    learning_rate: PositiveFloat
    max_trees: PositiveInt
    stopping: EarlyStoppingConfig
    settings: dict[str, Settings]  # by library


class StatisticsConfig(FrozenModel):
    """The significance level and the equivalence margin."""

    alpha: Fraction
    margin_percent: PositiveFloat


class ClaimThresholds(FrozenModel):
    """The thresholds for evaluating the paper's claims: see conf/claims.yaml."""

    tolerance: Fraction
    partial_fraction: Annotated[Fraction, Field(alias="partly_share")]
    paper_alpha: Annotated[Fraction, Field(alias="papers_alpha")]
    min_dataset_count: Annotated[PositiveInt, Field(alias="fewest_datasets")]
    rare_fraction: Annotated[Fraction, Field(alias="rare_share")]
    frequent_fraction: Annotated[Fraction, Field(alias="frequent_share")]
    theorem_tolerance: Fraction


class DownloadConfig(FrozenModel):
    """The servers and timeouts for dataset downloads."""

    openml_server: str
    splits_url: str
    connect_seconds: PositiveFloat
    deadline_seconds: PositiveFloat


class ExecutorConfig(FrozenModel):
    """A file in conf/executor/."""

    backend: Annotated[Literal["local", "dask"], Field(alias="kind")]
    workers: NonNegativeInt | None
    timeout_seconds: Annotated[PositiveFloat | None, Field(alias="time_limit")]
    address: str | None = None


class Config(FrozenModel):
    """The complete configuration of a run: see conf/config.yaml."""

    name: Annotated[str, Field(pattern=r"^[^\W_][\w .=+-]*$", max_length=100)]
    profile_name: str
    out_dir: Path
    data_dir: Path | None
    cache_dir: Path | None
    config_dir: Path | None
    offline: bool
    dry_run: bool
    replace_reference: bool
    download: DownloadConfig

    experiments: Annotated[tuple[str, ...], Field(min_length=1)]
    datasets: Annotated[tuple[str, ...], Field(min_length=1)] | None
    default_datasets: tuple[str, ...]
    models: Annotated[tuple[str, ...], Field(min_length=1)]
    seeds: PositiveInt
    threads: PositiveInt | None
    max_trees: PositiveInt | None
    max_train_rows: Annotated[int, Field(ge=100)] | None

    tuning: TuningConfig
    ablation: AblationConfig
    statistics: StatisticsConfig
    executor: ExecutorConfig
    dataset: dict[str, DatasetSpec]
    model: dict[str, ModelSpec]
    experiment: dict[str, Settings]  # each experiment validates its own options
    claims: ClaimThresholds

    @property
    def results_dir(self) -> Path:
        return self.out_dir / "results" / self.name

    @property
    def report_dir(self) -> Path:
        return self.out_dir / "reports" / self.name

    @property
    def store_dir(self) -> Path:
        """The store of all runs in `out_dir`. A run's name cannot start with an underscore."""
        return self.out_dir / "results" / "_store"

    @property
    def dataset_cache_dir(self) -> Path:
        return self.cache_dir or self.out_dir / "datasets" / "cache"
