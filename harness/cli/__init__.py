"""The `harness` command. Each subcommand's module is imported on use, so that --help is fast."""

import argparse
import os
import pkgutil
import re
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple, NoReturn

from harness.cli import compare_arguments
from harness.cli.streams import configure_standard_streams
from harness.errors import HarnessError, make_unknown_name_error
from harness.text import escape_control_characters

OVERRIDES_HELP = """\
common overrides:
  profile=smoke|standard|paper      the size of the run (default: standard)
  experiments=[baselines,today]     datasets=[adult,amazon]     models=[ours,catboost]
  tuning=published|defaults|search  seeds=5                     model.ours.max_depth=8
  data_dir=DIR   offline=true       out_dir=DIR   name=NAME     executor=local|dask

`harness config` prints every setting."""
INTERRUPTED_EXIT_STATUS = 130
BROKEN_PIPE_EXIT_STATUS = 141


class Subcommand(NamedTuple):
    """A subcommand. Its handler takes the parsed arguments and argv, and returns an exit status."""

    handler_path: str
    summary: str
    epilog: str = OVERRIDES_HELP
    add_arguments: Callable[[argparse.ArgumentParser], None] | None = None


SUBCOMMANDS = {
    "run": Subcommand(
        "harness.cli.run:handle_run", "run the paper's experiments and write the report"
    ),
    "compare": Subcommand(
        "harness.cli.compare:handle_compare",
        "compare models on your own table",
        compare_arguments.OVERRIDES_HELP,
        compare_arguments.add_arguments,
    ),
    "report": Subcommand(
        "harness.cli.report:handle_report", "rebuild a report from stored results"
    ),
    "data": Subcommand("harness.cli.data:handle_data", "download and validate the datasets"),
    "config": Subcommand("harness.cli.config:handle_config", "print the resolved configuration"),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the subcommand that `argv` names (default: `sys.argv[1:]`); return the exit status."""
    argv = sys.argv[1:] if argv is None else list(argv)
    configure_standard_streams()
    arguments = _parse_arguments(argv)
    try:
        return pkgutil.resolve_name(arguments.handler_path)(arguments, argv)
    except HarnessError as error:
        print(f"harness: {error}", file=sys.stderr)
        return error.exit_status
    except MemoryError:
        print("harness: out of memory. Use a smaller table, or fewer workers.", file=sys.stderr)
        return HarnessError.exit_status
    except BrokenPipeError:  # as in `harness config | head`; the flush at exit must not fail too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE_EXIT_STATUS
    except KeyboardInterrupt:
        print(
            "\nharness: interrupted. Finished fits are stored: run again to resume.",
            file=sys.stderr,
        )
        return INTERRUPTED_EXIT_STATUS


class _ArgumentParser(argparse.ArgumentParser):
    """A parser whose errors are one line, without the usage."""

    def error(self, message: str) -> NoReturn:
        message = escape_control_characters(message).rstrip(".")
        self.exit(HarnessError.exit_status, f"{self.prog}: {message}\n")

    def reject_unknown_flags(self, argv: list[str]) -> None:
        """Exit with the nearest flag if a long flag in `argv` abbreviates none of this parser's."""
        flags = ["--help", *re.findall(r"--[a-z-]+", self.format_usage())]
        for argument in argv[: argv.index("--")] if "--" in argv else argv:
            name = argument.partition("=")[0]
            if re.fullmatch(r"--\S+", name) and not any(flag.startswith(name) for flag in flags):
                message = str(make_unknown_name_error("flag", name, flags))
                self.error(
                    message if len(flags) > 1 else f"Write settings as KEY=VALUE, not {name}"
                )


def _parse_arguments(argv: list[str]) -> argparse.Namespace:
    parser, subparser_by_name = _build_parsers()
    # argparse would report a misspelled required flag as missing.
    if argv and argv[0] in subparser_by_name:
        subparser_by_name[argv[0]].reject_unknown_flags(argv[1:])
    # argparse leaves the overrides that follow a flag unparsed.
    arguments, unparsed = parser.parse_known_args(argv)
    if unknown_flags := [argument for argument in unparsed if argument.startswith("-")]:
        parser.error(f"unrecognized arguments: {' '.join(unknown_flags)}")
    arguments.overrides = [*arguments.overrides, *unparsed]
    return arguments


def _build_parsers() -> tuple[_ArgumentParser, dict[str, _ArgumentParser]]:
    """Return the command's parser, and the parser of each subcommand."""
    parser = _ArgumentParser(
        suggest_on_error=True,
        prog="harness",
        description="Reproduce the CatBoost paper, or compare boosting libraries on your table.",
    )
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, subcommand in SUBCOMMANDS.items():
        subparser = subparsers.add_parser(
            name,
            help=subcommand.summary,
            description=f"{subcommand.summary.capitalize()}.",
            epilog=subcommand.epilog,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            suggest_on_error=True,
        )
        if subcommand.add_arguments:
            subcommand.add_arguments(subparser)
        subparser.add_argument("overrides", nargs="*", default=[], metavar="KEY=VALUE")
        subparser.set_defaults(handler_path=subcommand.handler_path)
    return parser, dict(subparsers.choices)
