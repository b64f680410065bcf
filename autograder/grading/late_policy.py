"""The late policy of `grade` and of Gradescope. It never reads the clock, so a regrade gives the same result."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from typing import Self
lazy from zoneinfo import ZoneInfo

from autograder.assignment.settings import Settings
from autograder.errors import UsageError
from autograder.results import Lateness


@dataclass(frozen=True)
class LatePolicy:
    due: datetime | None = None
    timezone: str = ""
    penalty_per_day: float = 0
    grace_minutes: float = 0

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        """A setting of the `late` table takes precedence over its counterpart in the `gradescope` table."""
        late, gradescope = settings.late, settings.gradescope
        return cls(
            late.due,
            late.timezone,
            gradescope.late_penalty_per_day if late.penalty_per_day is None else late.penalty_per_day,
            gradescope.late_grace_minutes if late.grace_minutes is None else late.grace_minutes,
        )

    def assess_lateness(
        self, submitted_at: datetime | None, extension_days: float = 0, *, is_flagged: bool = False
    ) -> Lateness | None:
        """Return None for work that is on time. A naive `submitted_at` is in the due date's time zone.

        Without `submitted_at` or a due date, only the LMS's own flag is reported, with no penalty.
        """
        if submitted_at is None or self.due is None:
            return Lateness(days=None) if is_flagged else None
        # In local time, late days and extensions end at the due date's time of day across daylight saving changes.
        overdue = self._to_local_time(submitted_at) - self._to_local_time(self.due)
        days = math.ceil((overdue - timedelta(days=extension_days, minutes=self.grace_minutes)) / timedelta(days=1))
        return Lateness(days, min(1, round(days * self.penalty_per_day, 9))) if days > 0 else None

    def _to_local_time(self, time: datetime) -> datetime:
        return time.astimezone(self._get_zone()).replace(tzinfo=None) if time.tzinfo else time

    def _get_zone(self) -> tzinfo:
        if self.due and self.due.tzinfo and not self.timezone:
            return self.due.tzinfo
        try:
            return ZoneInfo(self.timezone)
        except KeyError, ValueError, OSError:
            problem = f"`{self.timezone}` is not a time zone" if self.timezone else "`late.due` has no time zone"
            raise UsageError(
                f"Submission times cannot be compared with the due date, because {problem}. "
                'In assignment.toml, set `timezone` under [late] to a name such as "America/New_York".'
            ) from None
