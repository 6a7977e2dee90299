"""Errors that the command line reports without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches

from harness.text import escape_control_characters, shorten_text

MAX_CHOICE_LIST_LENGTH = 160  # characters


class HarnessError(Exception):
    """An error that the user can correct. The message names the cause and the fix."""

    exit_status = 2

    def __str__(self) -> str:
        return escape_control_characters(super().__str__())


class FailedFitsError(HarnessError):
    """The run completed, but some fits failed."""

    exit_status = 1


def make_unknown_name_error(noun: str, name: str, valid_names: Iterable[str]) -> HarnessError:
    """Return a one-line error with the closest of `valid_names`, or all of a short list.

    `noun` says what `name` refers to, as in "dataset".
    """
    choices = sorted(map(shorten_text, valid_names))
    choice_by_key = {choice.casefold(): choice for choice in choices}
    name = shorten_text(name)
    if matches := get_close_matches(name.casefold(), choice_by_key, n=1):
        advice = f"Did you mean '{choice_by_key[matches[0]]}'?"
    elif len(choice_list := ", ".join(choices)) <= MAX_CHOICE_LIST_LENGTH:
        advice = f"Choose from: {choice_list}."
    else:
        matches = get_close_matches(name.casefold(), choice_by_key, n=3, cutoff=0)
        nearest_names = ", ".join(choice_by_key[key] for key in matches)
        advice = f"The nearest of the {len(choices):,} names: {nearest_names}."
    return HarnessError(f"Unknown {noun} '{name}'. {advice}")
