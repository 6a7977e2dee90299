"""Composition of the configuration with Hydra's compose API, which writes no files."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from hydra import compose, initialize_config_dir
from hydra.errors import HydraException, OverrideParseException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from harness.config.hydra_state import isolate_hydra_state
from harness.config.limits import check_limits
from harness.config.schema import Config
from harness.config.validation import validate_config
from harness.errors import HarnessError, make_unknown_name_error
from harness.utils.paths import CONF_DIR

# Every file of these config groups is loaded, as GROUP.NAME. A list such as `datasets` selects.
MULTI_SELECT_GROUPS = ("dataset", "model", "experiment")
# One file of each of these config groups is loaded, selected by GROUP=NAME.
SINGLE_SELECT_GROUPS = ("profile", "tuning", "executor")
CONFIG_GROUPS = MULTI_SELECT_GROUPS + SINGLE_SELECT_GROUPS
DEFAULT_PROFILE = "standard"
# These overrides bypass Hydra, whose grammar rejects "=" and non-ASCII characters in a value.
PATH_KEYS = ("out_dir", "data_dir", "cache_dir", "config_dir")
VERBATIM_KEYS = ("name", *PATH_KEYS)
MODEL_SETTING_PATTERN = re.compile(r"model\.(?P<model>[^.]+)\.(?:settings\.)?(?P<setting>[^.]+)")
# In model.NAME.KEY=VALUE, these keys are fields of `ModelSpec`. Any other is a library setting.
MODEL_SPEC_KEYS = (
    "label",
    "categoricals",
    "tuned",
    "stopping",
    "on_groups",
    "search",
    "colour",
    "marker",
)


def load_config(overrides: Sequence[str] = ()) -> Config:
    """Return the validated configuration from conf/, with `KEY=VALUE` overrides applied."""
    values_by_key = dict(_parse_override(override) for override in overrides)
    if "seeds" in values_by_key:  # an explicit seed count applies to every experiment
        values_by_key.setdefault("ablation.seeds", values_by_key["seeds"])
    if "ablation.seeds" in values_by_key:
        values_by_key.setdefault("ablation.catboost_seeds", "null")
    verbatim_values = _pop_verbatim_values(values_by_key)
    search_directories = []
    if config_directory := verbatim_values.get("config_dir"):
        search_directories.append(config_directory.resolve())
        _reject_built_in_names(config_directory.resolve())

    composed_values = _compose_config(values_by_key, search_directories)
    check_limits(composed_values)
    config = validate_config(Config, composed_values | verbatim_values)
    for group in MULTI_SELECT_GROUPS:
        for name in getattr(config, f"{group}s") or ():
            if name not in getattr(config, group):
                raise make_unknown_name_error(group, name, getattr(config, group))
    return config


def _parse_override(override: str) -> tuple[str, str]:
    key, separator, value = override.partition("=")
    if not separator:
        raise HarnessError(
            f"Cannot parse the override '{override}'. Write KEY=VALUE, and lists with no spaces, "
            "as in seeds=3 datasets=[adult,amazon]."
        )
    return key, value


def _pop_verbatim_values(values_by_key: dict[str, str]) -> dict[str, Any]:
    """Remove `VERBATIM_KEYS` from `values_by_key`, and return their parsed values."""
    values: dict[str, Any] = {
        key: values_by_key.pop(key) for key in VERBATIM_KEYS if key in values_by_key
    }
    for key in values.keys() & PATH_KEYS:
        values[key] = None if values[key] in ("", "null") else Path(values[key]).expanduser()
    for key in ("data_dir", "config_dir"):
        if values.get(key) and not values[key].is_dir():
            raise HarnessError(f"{key}={values[key]} is not a directory. Check the path.")
    return values


def _reject_built_in_names(config_directory: Path) -> None:
    """Raise `HarnessError` for a user's file that Hydra would silently shadow with a built-in."""
    if config_directory == CONF_DIR.resolve():
        return
    for group in CONFIG_GROUPS:
        for path in (config_directory / group).glob("*.yaml"):
            if (CONF_DIR / group / path.name).exists():
                raise HarnessError(f"{path} has the name of a built-in {group}. Rename the file.")


def _compose_config(
    values_by_key: Mapping[str, str], search_directories: Sequence[Path]
) -> dict[str, Any]:
    """Return Hydra's composed values. `search_directories` are searched after conf/."""
    options_by_group = {
        group: _list_group_options(group, [CONF_DIR, *search_directories])
        for group in CONFIG_GROUPS
    }
    for key, value in values_by_key.items():
        _validate_group_option(key, value, options_by_group)

    base_overrides = [f"hydra.searchpath=['file://{path}']" for path in search_directories]
    for group in MULTI_SELECT_GROUPS:
        base_overrides += [f"+{group}@{group}.{name}={name}" for name in options_by_group[group]]
    # The profile comes last, because it overrides values of the other groups.
    base_overrides.append(f"+profile={values_by_key.get('profile', DEFAULT_PROFILE)}")
    user_overrides = [
        _to_hydra_override(key, value) for key, value in values_by_key.items() if key != "profile"
    ]
    try:
        return _run_hydra(base_overrides + user_overrides)
    except OverrideParseException as error:
        raise HarnessError(
            f"Cannot parse the override '{error.override}'. Write lists as [a,b], and put text "
            "with special characters in quotes: \"key='text'\"."
        ) from None
    except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        if match := re.match(r"Could not override '(?P<key>[^']+)'", str(error)):
            valid_keys = ["profile", *_iterate_dotted_keys(_run_hydra(base_overrides))]
            raise make_unknown_name_error("setting", match["key"], valid_keys) from None
        raise HarnessError(f"Cannot read the configuration: {error}") from None


def _list_group_options(group: str, directories: Sequence[Path]) -> list[str]:
    paths = (path for directory in directories for path in (directory / group).glob("*.yaml"))
    return sorted({path.stem for path in paths})


def _validate_group_option(key: str, value: str, options_by_group: Mapping[str, list[str]]) -> None:
    """Raise `HarnessError` if the override `key=value` names a group's file that does not exist."""
    group, _, subkey = key.lstrip("+").partition(".")
    if group in MULTI_SELECT_GROUPS:
        option = subkey.partition(".")[0]
    elif group in SINGLE_SELECT_GROUPS and not subkey:
        option = value
    else:
        return
    if not option:
        raise HarnessError(f"To choose {group}s, write {group}s=[{value.strip('[]')}].")
    if option not in options_by_group[group]:
        raise make_unknown_name_error(group, option, options_by_group[group])


def _to_hydra_override(key: str, value: str) -> str:
    """Return the override in Hydra's syntax: one name becomes a list, and a new key gets `++`."""
    is_selection = key.removesuffix("s") in MULTI_SELECT_GROUPS
    if is_selection and value != "null" and not value.startswith("["):
        return f"{key}=[{value}]"
    match = MODEL_SETTING_PATTERN.fullmatch(key.lstrip("+"))
    if match and match["setting"] not in MODEL_SPEC_KEYS:
        return f"++model.{match['model']}.overrides.{match['setting']}={value}"
    if key.startswith(("model.", "dataset.")):
        return f"++{key}={value}"
    return f"{key}={value}"


def _run_hydra(overrides: list[str]) -> Any:
    with isolate_hydra_state(), initialize_config_dir(str(CONF_DIR), version_base="1.3"):
        return OmegaConf.to_container(compose("config", overrides), resolve=True)


def _iterate_dotted_keys(values: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in values.items():
        yield f"{prefix}{key}"
        if isinstance(value, Mapping):
            yield from _iterate_dotted_keys(value, f"{prefix}{key}.")
