"""Validation of configuration values, with one-line error messages."""

from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError

from harness.errors import HarnessError, make_unknown_name_error
from harness.text import shorten_text

# Replacements for pydantic's messages, by error type.
_ERROR_MESSAGES = {
    "string_pattern_mismatch": "start with a letter or digit, and use no slashes",
    "tuple_type": "write a list in brackets, as in [a,b]",
    "too_short": "the list is too short",
}


def validate_config[ModelT: BaseModel](
    schema: type[ModelT], values: Any, prefix: str = ""
) -> ModelT:
    """Return `values` as an instance of `schema`, or raise `HarnessError` for the first error.

    Input and error messages use the YAML keys (the fields' aliases), not the attribute names.
    `prefix` is the dotted path of `values` in the configuration, as in "experiment.baselines.".
    """
    try:
        return schema.model_validate(values, by_alias=True, by_name=False)
    except ValidationError as error:
        details = error.errors()[0]
        key = prefix + ".".join(map(str, details["loc"]))
        if details["type"] == "missing":
            raise HarnessError(f"The setting {key} is required: add it to its YAML file.") from None
        if details["type"] == "extra_forbidden":
            parent_key = key.removesuffix(str(details["loc"][-1]))
            valid_keys = [parent_key + name for name in _list_keys(schema, details["loc"][:-1])]
            raise make_unknown_name_error("setting", key, valid_keys) from None
        reason = _ERROR_MESSAGES.get(details["type"], details["msg"])
        value = shorten_text(repr(details["input"]))
        raise HarnessError(f"Cannot use {key}={value}: {reason}.") from None


def _list_keys(annotation: Any, location: tuple[int | str, ...]) -> list[str]:
    """Return the YAML keys of the model at `location` in a value of type `annotation`."""
    if get_origin(annotation) in (dict, list, tuple):
        location = location[1:]
    if not (isinstance(annotation, type) and issubclass(annotation, BaseModel)):
        return [key for argument in get_args(annotation) for key in _list_keys(argument, location)]
    fields = {field.alias or name: field for name, field in annotation.model_fields.items()}
    if not location:
        return list(fields)
    field = fields.get(str(location[0]))
    return _list_keys(field.annotation, location[1:]) if field else []
