"""Translate settings that give columns by name to the columns that a preprocessor outputs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from harness.config import Settings
from harness.errors import HarnessError
from harness.models.columns.kinds import ColumnSettingKind as Kind
from harness.models.columns.kinds import ColumnSettings


class OutputColumn(NamedTuple):
    """One column of a preprocessor's output."""

    source_index: int  # of the input column that it derives from
    is_indicator: bool = False  # of a missing value or of one category


def index_columns(
    settings: Settings,
    column_settings: ColumnSettings,
    input_names: Sequence[str],
    outputs: Sequence[OutputColumn],
    categorical_indices: Sequence[int],
) -> Settings:
    """Return `settings` with each per-column setting in terms of `outputs`.

    Settings that `InputTransform` applies in full are removed.
    """
    sources = [input_names[output.source_index] for output in outputs]

    def find_indices(columns: Sequence[str]) -> list[int]:
        return [index for index, source in enumerate(sources) if source in columns]

    indexed_settings = dict(settings)
    for name, declaration in column_settings.items():
        value: Any = indexed_settings.pop(name, None)
        if value is None:
            continue
        match declaration.kind:
            case Kind.VALUES:
                default = settings.get(declaration.default_setting, declaration.default)
                indexed_settings[name] = tuple(value.get(source, default) for source in sources)
            case Kind.MONOTONE:
                indexed_settings[name] = tuple(
                    0 if output.is_indicator else int(value.get(source, 0))
                    for source, output in zip(sources, outputs, strict=True)
                )
            case Kind.PREFIXED:
                indexed_settings[name] = [
                    f"{index}:{value[sources[index]]}" for index in find_indices(value)
                ]
            case Kind.GROUPS if isinstance(value, str):
                indexed_settings[name] = value
            case Kind.GROUPS:
                indexed_settings[name] = list(filter(None, map(find_indices, value)))
            case Kind.CATEGORICAL_INDICES:
                indices = [index for index in categorical_indices if sources[index] in value]
                indexed_settings[name] = indices or None
            case Kind.INDEX_FILE:
                if sources != list(input_names):
                    raise HarnessError(
                        f"Cannot use the setting {name}: its file holds column indices, and "
                        "encoding this table's categories or dates changes them."
                    )
                indexed_settings[name] = value
    return indexed_settings
