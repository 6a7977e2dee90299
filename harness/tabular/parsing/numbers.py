"""Read numbers such as 1,234.5, 1.234,5, (12), 12-, $5, USD 12.50, 7%, 15k and 1.24 kg."""

from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from harness.tabular.numeric import Float64Array
from harness.tabular.parsing import units
from harness.tabular.strings import (
    Indices,
    Mask,
    Strings,
    extract_groups,
    map_distinct,
    match_pattern,
    to_numpy,
)

type DecimalMark = Literal["point", "comma"]

_EXPONENT = r"(?:[eE][+-]?\d+)?"
_PLAIN_PATTERN = rf"[+-]?(?:(?:\d+\.?\d*|\.\d+){_EXPONENT}|(?i:inf|infinity))"
_PATTERNS: dict[DecimalMark, str] = {
    # Two-digit groups are for the Indian numbering system: 12,34,567.
    "point": r"(\d+|[1-9]\d{0,2}((,\d\d)*(,\d{3})+|([ '’]\d{3})+))(\.\d*)?|\.\d+",
    "comma": r"(\d+|[1-9]\d{0,2}((\.\d{3})+|([ '’]\d{3})+))(,\d+)?|,\d+",
}
_THOUSANDS_SEPARATORS: dict[DecimalMark, str] = {"point": "[, '’]", "comma": "[. '’]"}
_MINUS = "\\-\N{MINUS SIGN}\N{EN DASH}"
_LETTER = r"a-zA-Z\x{a1}-\x{2000}\x{20a0}-\x{2200}\x{3000}-\x{ffff}"
_FORMATTED_PATTERN = (
    rf"(?P<sign>[+({_MINUS}]?) ?(?P<prefix>{units.CURRENCY_PATTERN}|%|) ?(?P<inner>[+({_MINUS}]?)"
    rf"(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?\.?{_EXPONENT})(?P<inner_close>[){_MINUS}]?)"
    rf"(?P<suffix> ?(?:[%$]|[{_LETTER}][{_LETTER}/]*(?: [a-z]+)?[23.$]?)|)(?P<close>\)?)"
)
_NEGATIVE_PATTERN = rf"[{_MINUS}]|\(\)"
_MAX_EXACT_DIGITS = 15  # of an integer in a float64


class ScannedNumbers(NamedTuple):
    """Each string parsed as a number under either decimal mark; NaN where it is invalid."""

    point: Float64Array
    comma: Float64Array
    unit_names: NDArray[np.object_]  # "" for no unit
    has_unit: Mask
    has_unknown_suffix: Mask  # the string may be a label, such as "4G" or "2 Fast"
    n_digits: NDArray[np.integer]  # 0 unless the string has only digits
    is_code: Mask  # zero-padded, or too long for a float64

    def select_strings(self, indices: Indices) -> ScannedNumbers:
        """Return the fields of the strings at `indices`."""
        return ScannedNumbers._make(field[indices] for field in self)

    @property
    def is_ambiguous(self) -> Mask:
        """A mask of the strings such as "1,234", whose value depends on the decimal mark."""
        return (self.point < self.comma) | (self.point > self.comma)

    def to_values(self, decimal_mark: DecimalMark, unit_name: str) -> Float64Array:
        """Return the numbers in the unit `unit_name`, or NaN where their unit does not convert.

        `decimal_mark` decides only the strings that are valid under both marks.
        """
        first, second = (self.point, self.comma)[:: 1 if decimal_mark == "point" else -1]
        values = np.where(np.isnan(first), second, first)
        if self.has_unit.any():
            names = self.unit_names[self.has_unit].tolist()
            factors = {name: _get_conversion_factor(name, unit_name) for name in set(names)}
            values[self.has_unit] *= [factors[name] for name in names]
        return values


def scan_numbers(strings: Strings) -> ScannedNumbers:
    """Parse each of the normalized `strings`, independently of the others."""
    lengths = to_numpy(pc.binary_length(strings))
    is_digits = to_numpy(pc.ascii_is_decimal(strings))
    is_padded = to_numpy(pc.starts_with(strings, "0")) & (lengths > 1)
    is_plain = is_digits if is_digits.all() else match_pattern(strings, _PLAIN_PATTERN)
    point = np.full(len(strings), np.nan)
    point[is_plain] = pc.cast(strings.filter(is_plain), pa.float64())
    point_offsets = to_numpy(pc.find_substring(strings, "."))
    scanned = ScannedNumbers(
        point=point,
        comma=np.where(point_offsets < 0, point, np.nan),
        unit_names=np.full(len(strings), "", dtype=object),
        has_unit=np.zeros(len(strings), dtype=bool),
        has_unknown_suffix=np.zeros(len(strings), dtype=bool),
        n_digits=lengths * is_digits,
        is_code=is_digits & (is_padded | (lengths > _MAX_EXACT_DIGITS)),
    )
    may_be_grouped = is_plain & (point_offsets > 0) & (lengths - point_offsets == len(".000"))
    if may_be_grouped.any():
        scanned.comma[may_be_grouped] = parse_numbers(strings.filter(may_be_grouped), "comma")
    if len(indices := np.flatnonzero(~is_plain & (lengths > 0))):
        _scan_formatted_numbers(strings.take(indices), indices, scanned)
    return scanned


def parse_numbers(strings: Strings, decimal_mark: DecimalMark) -> Float64Array:
    """Return numbers without a unit as float64, with NaN for those invalid under `decimal_mark`."""
    strings = pa.array(strings, pa.large_string())
    is_valid = match_pattern(strings, f"[+-]?({_PATTERNS[decimal_mark]}){_EXPONENT}")
    valid_strings = strings.filter(is_valid)
    digits = pc.replace_substring_regex(valid_strings, _THOUSANDS_SEPARATORS[decimal_mark], "")
    values = np.full(len(strings), np.nan)
    values[is_valid] = pc.cast(pc.replace_substring(digits, ",", "."), pa.float64())
    return values


def _scan_formatted_numbers(strings: Strings, indices: Indices, out: ScannedNumbers) -> None:
    """Parse numbers with separators, a sign or a unit, and write them to `out` at `indices`."""
    is_match, groups = extract_groups(strings, _FORMATTED_PATTERN)
    if not is_match.any():
        return
    indices, prefixes, suffixes = indices[is_match], groups["prefix"], groups["suffix"]
    sign_groups = [groups[name] for name in ("sign", "inner", "inner_close", "close")]
    signs = pc.binary_join_element_wise(*sign_groups, pa.scalar("", strings.type))
    factors = np.select(
        [match_pattern(signs, r"\+?"), match_pattern(signs, _NEGATIVE_PATTERN)], [1, -1], np.nan
    )
    factors *= map_distinct(suffixes, units.get_multiplier)
    out.point[indices] = factors * parse_numbers(groups["digits"], "point")
    out.comma[indices] = factors * parse_numbers(groups["digits"], "comma")
    affixes = pc.if_else(pc.equal(prefixes, ""), suffixes, prefixes)
    out.unit_names[indices] = unit_names = map_distinct(affixes, units.normalize_unit, object)
    out.has_unit[indices] = unit_names != ""
    out.has_unknown_suffix[indices] = ~map_distinct(suffixes, units.is_known_suffix, bool)


def _get_conversion_factor(source_name: str, target_name: str) -> float:
    """Return the factor between two units, or NaN. Amounts and percentages keep their value."""
    source, target = units.get_unit(source_name), units.get_unit(target_name)
    if source.dimension == target.dimension:
        return source.size / target.size
    is_symbol = source.dimension in (units.CURRENCY, units.PERCENT)
    return 1.0 if is_symbol and not target_name else np.nan
