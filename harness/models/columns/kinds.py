"""How an adapter declares that one of its library's settings refers to columns."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import Any, NamedTuple


class ColumnSettingKind(Enum):
    """The form of a setting's value, once its columns are given by name."""

    VALUES = auto()  # {column: value}; every encoded column of a column gets its value
    MONOTONE = auto()  # {column: -1, 0 or 1}
    PREFIXED = auto()  # {column: text}; the library takes ["INDEX:text", ...]
    GROUPS = auto()  # [[column, ...], ...]
    IGNORED = auto()  # [column, ...], which are removed before encoding
    CATEGORICAL = auto()  # [column, ...], which become categorical before encoding
    CATEGORICAL_INDICES = auto()  # the same, and the library also takes their indices
    MISSING_VALUE = auto()  # a number that denotes a missing value in every numeric column
    INDEX_FILE = auto()  # a file that holds column indices, which cannot be translated


class ColumnSetting(NamedTuple):
    kind: ColumnSettingKind
    default: Any = 0  # the value of a column that the user does not name
    default_setting: str = ""  # a setting whose value, if it is set, replaces `default`


type ColumnSettings = Mapping[str, ColumnSetting]  # by setting name

MONOTONE = ColumnSetting(ColumnSettingKind.MONOTONE)
WEIGHTS = ColumnSetting(ColumnSettingKind.VALUES, 1)
PENALTIES = ColumnSetting(ColumnSettingKind.VALUES, 0)
PREFIXED = ColumnSetting(ColumnSettingKind.PREFIXED)
GROUPS = ColumnSetting(ColumnSettingKind.GROUPS)
IGNORED = ColumnSetting(ColumnSettingKind.IGNORED)
CATEGORICAL = ColumnSetting(ColumnSettingKind.CATEGORICAL)
CATEGORICAL_INDICES = ColumnSetting(ColumnSettingKind.CATEGORICAL_INDICES)
MISSING_VALUE = ColumnSetting(ColumnSettingKind.MISSING_VALUE)
INDEX_FILE = ColumnSetting(ColumnSettingKind.INDEX_FILE)


def select_column_values(
    settings: Mapping[str, Any], column_settings: ColumnSettings, *kinds: ColumnSettingKind
) -> dict[str, Any]:
    """Return the `settings` that are declared with one of `kinds` and are not None."""
    return {
        name: settings[name]
        for name, declaration in column_settings.items()
        if declaration.kind in kinds and settings.get(name) is not None
    }
