"""Sums are kept in billionths of a dollar, which add up exactly on every database."""

from decimal import Decimal


def nanodollars(amount: Decimal | None) -> int:
    return round(amount.scaleb(9)) if amount else 0


def dollars(nano: int | Decimal | None) -> Decimal:
    return Decimal(nano or 0).scaleb(-9)


def format_dollars(amount: Decimal) -> str:
    """To the cent, or to two digits where that would show a real cost as nothing."""
    if 0 < amount < Decimal("0.1"):
        whole, _, fraction = f"{amount:.{1 - amount.adjusted()}f}".partition(".")
        return f"${whole}.{fraction.rstrip('0'):0<2}"
    return f"${amount:,.2f}"
