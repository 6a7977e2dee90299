"""`harness config`: print the resolved configuration as YAML."""

from argparse import Namespace

import yaml

from harness.config import load_config


def handle_config(arguments: Namespace, argv: list[str]) -> int:
    values = load_config(arguments.overrides).model_dump(mode="json")
    print(yaml.safe_dump(values, sort_keys=False, allow_unicode=True, default_flow_style=None))
    return 0
