"""Convert the state of a format 1 `Refitted` pickle (release 0.1.0) to format 2.

Format 1 pickled the internal objects directly. `harness.utils.format_1_pickles` loads each as a
placeholder, so the attribute names read here are those of release 0.1.0.
"""

from collections.abc import Callable
from typing import Any

from sklearn.pipeline import Pipeline

from harness.utils.format_1_pickles import convert_schema


def convert_refitted_state(state: dict[str, Any]) -> dict[str, Any]:
    """Return the format 2 state that is equivalent to the format 1 `state`."""
    [task] = state["task"].arguments
    adapter_state = _convert_adapter(state["model"]._adapter, task)
    preprocessor_name, preprocessor_state = _convert_transform(
        state["model"]._transform, adapter_state["categoricals"]
    )
    return {
        "format_version": 2,
        "pipeline": {
            "adapter": adapter_state,
            "preprocessor_name": preprocessor_name,
            "preprocessor": preprocessor_state,
        },
        "task": task,
        "classes": list(state["classes"]),
        "parsers": _convert_parsers(state),
        "options": _get_attributes(state["options"]),
    }


def _convert_parsers(state: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Return the JSON form of each feature's `ColumnParser`."""
    options, parsers = state["options"], {}
    for name, column_type in state["kinds"].items():
        parsers[name] = parser = {"column_type": column_type, "na_values": list(options.missing)}
        if column_type == "number" and options.decimal:
            parser["decimal_mark"] = options.decimal
        date_order = options.date_order or state["date_orders"].get(name)
        if column_type == "date" and date_order:
            parser["date_order"] = date_order
    for name, codes in state["codes"]:  # format 1 stored only the labels that are numbers
        parsers[name]["categories"] = sorted(label for labels in codes.values() for label in labels)
    return parsers


def _get_attributes(placeholder: Any) -> dict[str, Any]:
    return {name: value for name, value in vars(placeholder).items() if name != "arguments"}


def _convert_adapter(adapter: Any, task: str) -> dict[str, Any]:
    estimator_fields = vars(adapter.learner)["__dict__"]  # pydantic nests the fields in its state
    if hasattr(adapter, "_types"):  # XGBoost's feature types
        categorical_indices = [index for index, code in enumerate(adapter._types) if code == "c"]
    else:
        categorical_indices = getattr(adapter, "_categorical", [])
    return {
        "library": estimator_fields["library"],
        "settings": estimator_fields["settings"],
        "categoricals": estimator_fields["categoricals"],
        "classifier": estimator_fields["classifier"],
        "regressor": estimator_fields["regressor"],
        "task": task,
        "n_classes": adapter.n_classes,
        "seed": adapter.seed,
        "threads": adapter.threads,
        "model": adapter._model,
        "categorical_indices": categorical_indices,
        "validation_losses": [],  # `refit` uses no validation set
    }


def _convert_transform(transform: Any, categoricals: str) -> tuple[str, dict[str, Any]]:
    """Return the name and the state of the preprocessor that replaces the callable `transform`."""
    if isinstance(transform, type):  # pd.DataFrame
        return "passthrough", {}
    name = "ordinal" if categoricals == "native" else categoricals
    return name, _TRANSFORM_CONVERTERS[name](transform)


def _convert_ordinal(transform: Any) -> dict[str, Any]:
    """Convert `partial(_chained, schema.read, partial(_matrix, offsets))`."""
    read_method, build_matrix = transform.args
    [offsets] = build_matrix.args
    return {"schema": convert_schema(read_method.__self__), "offsets": offsets}


def _convert_one_hot(transform: Any) -> dict[str, Any]:
    """Convert `partial(_chained, ordinal_transform, column_transformer.transform)`."""
    ordinal_transform, transform_method = transform.args
    column_transformer = transform_method.__self__
    # The numeric pipeline's first step wraps an internal function, whose work
    # `OneHotPreprocessor` does. Remove it from the unfitted pipeline and from its fitted clone.
    fitted_transformers = column_transformer.named_transformers_.values()
    for transformer in (column_transformer.remainder, *fitted_transformers):
        if isinstance(transformer, Pipeline):
            transformer.steps = [
                (name, step) for name, step in transformer.steps if name != "functiontransformer"
            ]
    return {
        "ordinal": _convert_ordinal(ordinal_transform),
        "column_transformer": column_transformer,
    }


def _convert_ordered_statistic(transform: Any) -> dict[str, Any]:
    """Convert the bound method `encoder.transform`."""
    return {"encoder": transform.__self__}


_TRANSFORM_CONVERTERS: dict[str, Callable[[Any], dict[str, Any]]] = {
    "ordinal": _convert_ordinal,
    "one_hot": _convert_one_hot,
    "ordered_statistic": _convert_ordered_statistic,
    "aligned_ordered_statistic": _convert_ordered_statistic,
}
