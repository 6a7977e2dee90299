"""The currencies and units of measurement that may accompany a number."""

from typing import NamedTuple

CURRENCY, PERCENT = "currency", "percent"

_CURRENCY_CODES = (
    "USD EUR GBP JPY CNY RMB CHF CAD AUD NZD SEK NOK DKK PLN CZK HUF RON RUB UAH TRY INR BRL MXN "
    "ARS CLP COP ZAR KRW SGD HKD TWD THB IDR MYR VND AED SAR ILS NGN KES EGP PKR"
)
_CURRENCY_WORDS = "Rs Rp RM kr zł Kč Ft руб 円 元"
_CURRENCY_SYMBOLS = "$€£¥₹₽₩₺₪₫₴₦₱฿"
CURRENCY_PATTERN = "[A-Z]{{0,2}}\\$|[{}]|(?i:{})\\.?".format(
    _CURRENCY_SYMBOLS, "|".join(f"{_CURRENCY_CODES} {_CURRENCY_WORDS}".split())
)

# Dimension -> space-separated names in the singular -> size in the dimension's base unit.
_SIZES: dict[str, dict[str, float]] = {
    CURRENCY: {" ".join([_CURRENCY_CODES, _CURRENCY_WORDS, *_CURRENCY_SYMBOLS]).lower(): 1},
    PERCENT: {"%": 1},
    "mass": {"mg": 1e-3, "g gram": 1, "kg": 1e3, "oz": 28.349523125, "lb": 453.59237},
    "length": {"mm": 1, "cm": 10, "m": 1e3, "km": 1e6, "in inch": 25.4, "ft": 304.8}
    | {"mi mile": 1_609_344},
    "volume": {"ml cc": 1, "cl": 10, "l": 1e3},
    "time": {"ms": 1e-3, "s sec second": 1, "min minute": 60, "h hr hour": 3600, "day": 86_400}
    | {"week": 604_800, "month": 2_629_800, "yr year": 31_557_600},
    "data": {"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12},
    "frequency": {"hz": 1, "khz": 1e3, "mhz": 1e6, "ghz": 1e9},
    "area": {"m2 sqm": 1, "ft2 sqft": 0.09290304},
    "speed": {"km/h kph": 1, "mph": 1.609344, "m/s": 3.6},
    **{name: {name: 1} for name in ("°", "°c", "°f", "kw", "kwh", "hp", "bhp", "rpm", "mpg")},
}
_ALIASES = {"$": "usd", "us$": "usd", "€": "eur", "£": "gbp", "euro": "eur", "dollar": "usd"}
_MULTIPLIERS = {"k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9, "bn": 1e9}
_MULTIPLIERS |= {" thousand": 1e3, " million": 1e6, " billion": 1e9}


class Unit(NamedTuple):
    """A unit. Values convert between units of the same dimension, in proportion to `size`."""

    dimension: str
    size: float


KNOWN_UNITS = {
    name: Unit(dimension, size)
    for dimension, sizes in _SIZES.items()
    for names, size in sizes.items()
    for name in names.split()
}


def get_unit(name: str) -> Unit:
    """Return the unit for a result of `normalize_unit`. An unknown unit converts to no other."""
    return KNOWN_UNITS.get(name) or Unit(CURRENCY if name.endswith("$") else name, 1)


def get_multiplier(suffix: str) -> float:
    """Return 1000 for the `suffix` of "15k", and 1 for a suffix that is no multiplier."""
    return _MULTIPLIERS.get(suffix, 1.0)


def normalize_unit(affix: str) -> str:
    """Return the unit that `affix` names, in lower case and in the singular, or "" for none."""
    if affix in _MULTIPLIERS:
        return ""
    name = affix.replace(" ", "").lower().rstrip(".")
    if name not in KNOWN_UNITS and len(name) > 2:
        name = name.removesuffix("s")
    return _ALIASES.get(name, name)


def is_known_suffix(suffix: str) -> bool:
    """Return whether `suffix` is empty or certainly a unit. "4G" and "12B" may be labels."""
    is_capital_letter = len(suffix) == 1 and suffix.isupper()
    return not suffix or (normalize_unit(suffix) in KNOWN_UNITS and not is_capital_letter)
