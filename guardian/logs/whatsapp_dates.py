"""The time stamps of a WhatsApp export, which follow the phone's language and region."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from guardian.logs.conversation import DateOrder, Options
from guardian.logs.errors import AmbiguousDates, LogError

# Each name for a part of the day, under the first of the twelve hours that it can mean. "_" is a space.
_DAY_PERIODS = {
    0: "a.m. π.μ. ص ق.ظ. 上午 凌晨 清晨 早上 午前 오전 ÖÖ SA vorm. morgens vormittags fm dop. de. ap. PG पूर्वाह्न "
    "सुबह ก่อนเที่ยง לפנה״צ дп in_the_morning da_manhã da_madrugada de_la_mañana de_la_madrugada du_matin pagi",
    10: "中午 mittags दोपहर noon meio-dia do_meio-dia del_mediodía midi siang",
    12: "p.m. μ.μ. م ب.ظ. 下午 傍晚 午後 오후 ÖS CH nachm. nachmittags abends em odp. du. ip. PTG अपराह्न शाम "
    "หลังเที่ยง אחה״צ пп in_the_afternoon in_the_evening da_tarde de_la_tarde de_l’après-midi du_soir sore",
    18: "晚上 午夜 半夜 nachts रात at_night midnight da_noite meia-noite de_la_noche minuit malam",
}
_PERIOD_NAMES = {name: start for start, names in _DAY_PERIODS.items() for name in names.split()}
_PERIOD = "|".join(sorted(_PERIOD_NAMES, key=len, reverse=True)).replace(".", r"\.?\s?").replace("_", r"\s")

_DATE = r"""
    (?<!\d) (?P<date>(?P<first>\d{1,4}) (?P<separator>[./\-年년])\s? (?P<second>\d\d?) [./\-月월]\s? (?P<third>\d{1,4}))
    [.日일]? (?:\s?(?:г\.|р\.|BE|AP))?
"""
_BETWEEN = r"[,،，]? \s{0,3} (?:(?:klo|kl\.?|à|às|um|at|a\slas)\s)?"
_CLOCK = rf"""
    (?:(?P<before>{_PERIOD})\s?)?
    (?<!\d) (?P<hour>\d\d?) (?:[:.]|\s?h\s?) (?P<minute>\d\d) (?:(?:[:.]|\smin\s) (?P<seconds>\d\d) (?:\ss)?)?
    (?:\s?(?P<after>{_PERIOD}) | \s(?:ч\.|น\.|Uhr|h))?
"""
# Verbose patterns whose matches `read_stamp` takes.
STAMPS = (_DATE + _BETWEEN + _CLOCK, _CLOCK + _BETWEEN + _DATE)

_BUDDHIST_ERA = 543
_PERSIAN_YEARS = range(1380, 1430)


def _plain(period: str) -> str:
    return re.sub(r"[.\s_]", "", period).casefold()


_PERIOD_STARTS = {_plain(name): start for name, start in _PERIOD_NAMES.items()}


@dataclass(frozen=True, slots=True)
class Stamp:
    line: int
    written: str
    # Without the year, in the order written.
    numbers: tuple[int, int]
    year: int
    year_leads: bool
    clock: tuple[int, int, int]


def read_stamp(match: re.Match[str], line: int) -> Stamp:
    first, second, third = int(match["first"]), int(match["second"]), int(match["third"])
    hour = int(match["hour"])
    if (period := match["before"] or match["after"]) and hour <= 12:
        start = _PERIOD_STARTS.get(_plain(period), 0)
        hour = (start + (hour - start) % 12) % 24
    clock = (0 if hour == 24 else hour, int(match["minute"]), int(match["seconds"] or 0))
    if len(match["first"]) == 4 or match["separator"] in "年년":
        return Stamp(line, match["date"], (second, third), first, True, clock)
    return Stamp(line, match["date"], (first, second), third, False, clock)


def resolve(stamps: list[Stamp], options: Options) -> list[datetime]:
    """The times of one file's stamps, which share one order of day and month."""
    order = _order_shown(stamps) or options.date_order
    times = []
    for stamp in stamps:
        if not order and not stamp.year_leads and stamp.numbers[0] != stamp.numbers[1]:
            raise AmbiguousDates(stamp.written, line=stamp.line)
        month, day = stamp.numbers if stamp.year_leads or order == "mdy" else stamp.numbers[::-1]
        try:
            times.append(datetime.combine(_date(stamp.year, month, day), time(*stamp.clock), options.zone))
        except ValueError as error:
            raise LogError(f"{stamp.written} is no date and time: {error}", line=stamp.line) from None
    return times


def _order_shown(stamps: list[Stamp]) -> DateOrder | None:
    for stamp in stamps:
        if not stamp.year_leads and max(stamp.numbers) > 12:
            return "dmy" if stamp.numbers[0] > 12 else "mdy"
    return None


def _date(year: int, month: int, day: int) -> date:
    if year < 100:
        # WhatsApp came out in 2009, which Thai phones write as 52.
        year += 2500 if year >= 52 else 2000
    if year in _PERSIAN_YEARS:
        return _persian_date(year, month, day)
    if year < 1970:
        raise ValueError("export the chat with the phone set to the Gregorian calendar")
    return date(year - _BUDDHIST_ERA if year > 2500 else year, month, day)


def _persian_date(year: int, month: int, day: int) -> date:
    if not (1 <= month <= 12 and 1 <= day <= 31):
        raise ValueError("the month or the day is out of range")
    # Eight leap years in every 33. The first six months have 31 days and the next have 30.
    new_year = date(2021, 3, 21) + timedelta(365 * (year - 1400) + (8 * year + 21) // 33 - (8 * 1400 + 21) // 33)
    return new_year + timedelta(30 * (month - 1) + min(month - 1, 6) + day - 1)
