"""The one clock, and the integer form in which times are stored."""

from datetime import UTC, datetime, timedelta, timezone

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)

DAY = 86_400_000_000
BEFORE_ALL = -(2**62)
AFTER_ALL = 2**62


def now() -> datetime:
    return datetime.now(UTC)


def to_micros(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def from_micros(micros: int, offset_seconds: int = 0) -> datetime:
    moment = _EPOCH + _MICROSECOND * micros
    return moment.astimezone(timezone(timedelta(seconds=offset_seconds))) if offset_seconds else moment


def offset_seconds(moment: datetime) -> int:
    return int((moment.utcoffset() or timedelta()).total_seconds())
