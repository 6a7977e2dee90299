"""A benchmarking harness for ordered boosting."""

from harness.utils.format_1_pickles import install_import_hook

install_import_hook()
