"""The per-column settings that act on the user's columns, before any encoding."""

from dataclasses import dataclass, field
from itertools import chain
from typing import Self

import pandas as pd

from harness.config import Settings
from harness.errors import HarnessError
from harness.models.columns.kinds import ColumnSettingKind as Kind
from harness.models.columns.kinds import ColumnSettings, select_column_values


@dataclass(frozen=True)
class InputTransform:
    """Changes to the feature columns. The field names are keys of a stored state."""

    ignored_columns: list[str] = field(default_factory=list)
    categorical_columns: list[str] = field(default_factory=list)
    # Dates that become plain seconds: calendar parts would violate their monotone constraint.
    timestamp_columns: list[str] = field(default_factory=list)
    missing_value: float | None = None

    @classmethod
    def from_settings(
        cls, settings: Settings, column_settings: ColumnSettings, features: pd.DataFrame
    ) -> Self:
        """Return the transform for `settings`, which give columns by name."""

        def select_values(*kinds: Kind) -> list:
            return list(select_column_values(settings, column_settings, *kinds).values())

        ignored_columns = list(chain(*select_values(Kind.IGNORED)))
        if features.columns.isin(ignored_columns).all():
            raise HarnessError("The model's settings ignore every feature.")
        return cls(
            ignored_columns=ignored_columns,
            categorical_columns=list(
                chain(*select_values(Kind.CATEGORICAL, Kind.CATEGORICAL_INDICES))
            ),
            timestamp_columns=[
                column
                for signs in select_values(Kind.MONOTONE)
                for column, sign in signs.items()
                if sign and features[column].dtype.kind == "M"
            ],
            missing_value=next(iter(select_values(Kind.MISSING_VALUE)), None),
        )

    def transform(self, features: pd.DataFrame) -> pd.DataFrame:
        """Return `features` with the changes applied; `features` itself is not modified."""
        features = features.copy(deep=False)  # copy-on-write
        if self.missing_value is not None:
            numbers = features.select_dtypes("number")
            features[numbers.columns] = numbers.mask(numbers == self.missing_value)
        for column in self.timestamp_columns:
            epoch = pd.Timestamp(0, unit="s", tz=features[column].dt.tz)
            features[column] = (features[column] - epoch).dt.total_seconds()
        for column in self.categorical_columns:
            features[column] = features[column].astype("category")
        return features.drop(columns=self.ignored_columns) if self.ignored_columns else features
