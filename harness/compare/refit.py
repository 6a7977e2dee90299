"""Train one model on all rows of a table, and predict new rows with it.

A pickled `Refitted` is a stored format. Format 2 is the dictionary that `__getstate__` returns:
built-in types and arrays under explicit keys, the fitted objects of third-party libraries, and
the public estimators and encoder of `harness.boosting`. It references no other name of this
package than `harness.compare.refit.Refitted`, which therefore must not move.
"""

import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from harness.compare.configuration import load_comparison_config, name_table_columns
from harness.compare.format_1 import convert_refitted_state
from harness.config import Settings
from harness.datasets.splitting import FOLD_COUNT
from harness.datasets.task import Task
from harness.datasets.user_table.loading import load_table
from harness.datasets.user_table.new_rows import parse_new_rows
from harness.errors import HarnessError
from harness.execution.fit_spec import FitSpec
from harness.execution.fitting import train_model
from harness.execution.resources import get_threads_per_fit
from harness.models.estimator_config import EstimatorConfig
from harness.models.pipeline import ModelPipeline
from harness.models.registry import N_ESTIMATORS
from harness.tabular.options import Diagnostic, TableOptions
from harness.tabular.parsing.column_parser import ColumnParser
from harness.tabular.readers.files import read_file
from harness.tabular.readers.layout import assign_column_names

FORMAT_VERSION = 2

type PredictionInput = pd.DataFrame | str | Path


@dataclass(frozen=True)
class Refitted:
    """A model trained on a whole table, which parses new rows as that table was parsed.

    Instances come from `refit`, and can be pickled.

    Attributes
    ----------
    pipeline : ModelPipeline
        The fitted preprocessor and model.
    task : {"binary", "multiclass", "regression"}
        The prediction task, as a `Task`.
    classes : tuple of str
        The class labels, in the column order of `predict_proba`. In a binary task the positive
        class is second. Empty in regression.
    parsers : dict of str to ColumnParser
        The fitted parser of each feature column, in training order.
    options : TableOptions
        The options for reading a file of new rows: the flags passed to `refit`, without `sheet`.
    """

    pipeline: ModelPipeline
    task: Task
    classes: tuple[str, ...]
    parsers: dict[str, ColumnParser]
    options: TableOptions

    def predict(self, rows: PredictionInput) -> np.ndarray:
        """Predict the class label or the regression value of each row.

        Parameters
        ----------
        rows : DataFrame, str or Path
            The rows, or the path of a file that holds them. Feature columns are matched by name,
            and other columns are ignored. Every record gets a prediction. A cell that cannot be
            parsed is missing, with a warning.

        Returns
        -------
        ndarray of shape (n_rows,)
            The most probable label in `classes`, or the predicted value in regression.

        Raises
        ------
        HarnessError
            If the file cannot be read, a feature column is missing or has no valid cell, or a
            date or a numeric category code is ambiguous.
        """
        if self.task is Task.REGRESSION:
            return self.pipeline.predict(self._parse_features(rows))
        return self.predict_proba(rows).idxmax(axis="columns").to_numpy()

    def predict_proba(self, rows: PredictionInput) -> pd.DataFrame:
        """Predict the class probabilities of each row.

        Parameters
        ----------
        rows : DataFrame, str or Path
            As in `predict`.

        Returns
        -------
        DataFrame of shape (n_rows, n_classes)
            One column per label in `classes`. It has the index of `rows` if that is a DataFrame.

        Raises
        ------
        HarnessError
            If the task is regression, or for the reasons that `predict` lists.
        """
        if self.task is Task.REGRESSION:
            raise HarnessError("predict_proba is not available for regression. Use predict.")
        probabilities = self.pipeline.predict(self._parse_features(rows))
        if self.task is Task.BINARY:
            probabilities = np.column_stack([1 - probabilities, probabilities])
        index = rows.index if isinstance(rows, pd.DataFrame) else None
        return pd.DataFrame(probabilities, index, self.classes)

    def __getstate__(self) -> dict[str, Any]:
        """Return the state to pickle, in format `FORMAT_VERSION`."""
        return {
            "format_version": FORMAT_VERSION,
            "pipeline": self.pipeline.to_state(),
            "task": self.task.value,
            "classes": list(self.classes),
            "parsers": {name: parser.to_json() for name, parser in self.parsers.items()},
            "options": asdict(self.options),  # the keys are the flags of `harness compare`
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Restore a pickled `state`. Raise `HarnessError` if its format is newer than ours."""
        if "format_version" not in state:
            state = convert_refitted_state(state)
        if state["format_version"] > FORMAT_VERSION:
            raise HarnessError(
                f"The pickled model has format version {state['format_version']}, but this "
                f"release reads versions up to {FORMAT_VERSION}. Upgrade the harness to load it."
            )
        vars(self).update(  # bypasses the frozen dataclass's __setattr__
            pipeline=ModelPipeline.from_state(state["pipeline"]),
            task=Task(state["task"]),
            classes=tuple(state["classes"]),
            parsers={name: ColumnParser.from_json(data) for name, data in state["parsers"].items()},
            options=TableOptions(**state["options"]),
        )

    def _parse_features(self, rows: PredictionInput) -> pd.DataFrame:
        """Return the feature columns of `rows`, with the training table's names and types."""
        if isinstance(rows, pd.DataFrame):
            frame = assign_column_names(rows.reset_index(drop=True), list(map(str, rows.columns)))
        else:
            diagnostics: list[Diagnostic] = []
            frame = read_file(Path(rows), self.options, diagnostics, preserve_records=True)
            for diagnostic in diagnostics:
                if diagnostic.is_warning:
                    warnings.warn(diagnostic.text, stacklevel=3)
        return parse_new_rows(frame, self.parsers)


def refit(
    source: str | Path,
    model: str,
    settings: Settings | None = None,
    overrides: Sequence[str] = (),
    **flags: Any,
) -> Refitted:
    """Train one of the models of `harness compare` on all rows of a table, with seed 0.

    Parameters
    ----------
    source : str or Path
        The path of a CSV, TSV, Parquet, Excel or ARFF file, or ``"openml:ID"``.
    model : str
        The name of a model's YAML file, such as ``"lightgbm_default"``.
    settings : dict, optional
        Hyperparameters under the library's own names. They take precedence over the YAML file.
        Without `n_estimators`, the model's early stopping selects the tree count first.
    overrides : sequence of str, default=()
        Configuration overrides as on the command line, such as ``["config_dir=mine"]``. An
        override of a model's setting takes precedence over `settings`.
    **flags
        The flags of `harness compare` that describe the table:

        target : str
            The column to predict. Required.
        task : {"binary", "multiclass", "regression"}, optional
            Inferred from the target by default.
        positive : str, optional
            The positive class, against all the others.
        number, category, date : sequence of str, default=()
            The columns to parse as that type, as names or patterns with ``*``.
        ignore : sequence of str, default=()
            The columns to exclude, as names or patterns with ``*``.
        group : str, optional
            The column of group identifiers, which is not a feature.
        time : str, optional
            The column that orders the rows in time.
        missing : sequence of str, default=()
            Additional strings that denote a missing value.
        drop_duplicates : bool, default=False
            Whether to keep only the first of identical rows.
        sheet : str, optional
            The worksheet of an Excel file.
        separator, encoding : str, optional
            The field separator and the character encoding of a text file. Detected by default.
        decimal : {"point", "comma"}, optional
            The decimal mark. Detected by default.
        date_order : {"day-first", "month-first"}, optional
            The order of day and month in dates. Detected by default.
        no_header : bool, default=False
            Whether the first row is data. The columns are then column_1, column_2, and so on.

    Returns
    -------
    Refitted
        The fitted model.

    Raises
    ------
    HarnessError
        If the table cannot be read, or `model`, an override or a column name is unknown.
    """
    config = load_comparison_config([*overrides, f"models=[{model}]"], "refit")
    options = TableOptions(**flags)
    table = load_table(str(source), options, FOLD_COUNT, config)
    dataset = table.dataset
    spec = config.model[model]
    estimator_config = EstimatorConfig.from_spec(spec, settings)
    estimator_config = estimator_config.with_settings(name_table_columns(estimator_config, table))
    given = EstimatorConfig(library=spec.library).with_settings(settings or {}, spec.overrides)
    fit_spec = FitSpec(
        estimator_config=estimator_config.with_row_order(dataset.time_ordered),
        seed=0,
        threads=get_threads_per_fit(config),
        stopping=None if N_ESTIMATORS in given.settings else spec.stopping,
    )
    pipeline, _ = train_model(dataset, fit_spec, np.arange(len(dataset.target)))
    return Refitted(
        pipeline=pipeline,
        task=dataset.task,
        classes=table.classes,
        parsers=table.parsers,
        options=replace(options, sheet=None),
    )
