"""Numbers as people read them."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from diabcore.estimate import Estimate

Format = Callable[[float], str]


def number(value: float, digits: int = 3) -> str:
    """`digits` significant digits, but every digit before the point, and no exponent."""
    if abs(value) >= 10 ** (digits - 1):
        return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.0f}"
    return np.format_float_positional(value + 0.0, precision=digits, fractional=False, trim="-")


def exact(value: float) -> str:
    """A value as it was typed, without floating-point dust."""
    return np.format_float_positional(value + 0.0, precision=12, fractional=False, trim="-")


def count(value: float) -> str:
    return f"{value:,.0f}"


def decimals(places: int) -> Format:
    return lambda value: f"{value:z.{places}f}"


def percent(share: float, places: int = 1) -> str:
    """Never rounds a possibility to 0% or a doubt to 100%."""
    step = 10.0**-places
    if 0 < share * 100 < step:
        return f"<{step:.{places}f}%"
    if 100 - step < share * 100 < 100:
        return f">{100 - step:.{places}f}%"
    return f"{share:z.{places}%}"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def interval(estimate: Estimate, show: Format = number) -> str:
    """`0.71 (0.66 to 0.75)`, the value alone if it has no interval, or `undefined`."""
    if math.isnan(estimate.value):
        return "undefined"
    if math.isnan(estimate.low):
        return show(estimate.value)
    return f"{show(estimate.value)} ({show(estimate.low)} to {show(estimate.high)})"


def with_unit(text: str, unit: str) -> str:
    return text + unit if unit in ("", "%") else f"{text} {unit}"


def plural(n: int, noun: str) -> str:
    return f"{n:,} {noun}" + ("" if n == 1 else "s")


def listing(items: Iterable[str], last: str = "and") -> str:
    """`a, b and c`."""
    *head, tail = list(items) or [""]
    return f"{', '.join(head)} {last} {tail}" if head else tail


def round_ticks(low: float, high: float, most: float) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten."""
    if not high > low:
        return [low]
    return multiples(low, high, _round_step((high - low) / max(most, 1)))


def multiples(low: float, high: float, step: float) -> list[float]:
    return (np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1) * step).tolist()


def rounded_outwards(low: float, high: float) -> tuple[float, float]:
    """A range with round ends, so that it gives away neither of the two patients at its extremes.

    An end never crosses zero, and one near zero keeps its first digit.
    """
    if not high > low:
        return low, high
    step = _round_step((high - low) / 20)

    def outwards(end: float, to_whole: Callable[[float], int]) -> float:
        unit = 10.0 ** math.floor(math.log10(abs(end))) if 0 < abs(end) < step else step
        return float(f"{to_whole(round(end / unit, 9)) * unit:.12g}")

    return outwards(low, math.floor), outwards(high, math.ceil)


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * m for m in (1, 2, 5, 10) if power * m >= least * (1 - 1e-9))
