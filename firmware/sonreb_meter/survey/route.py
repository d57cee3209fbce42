"""Where the survey is in its job, and which place comes next."""

from sonreb_meter.choices import DEFAULTS, LABELS, PLACE
from sonreb_meter.hints import Values
from sonreb_meter.rules.record import Record
from sonreb_meter.storage.point_list import PointList
from sonreb_meter.survey.logbook import Logbook, following

START = {key: DEFAULTS[key] for key in PLACE}


def labels_of(place: Values) -> Record:
    """The place, as the logbook is asked about it."""
    return Record(
        job=place["job"], region=place["region"], element=place["element"], point=place["point"]
    )


class Route:
    """`place` has the keys of PLACE. It is replaced, never edited."""

    def __init__(
        self, logbook: Logbook, point_list: PointList, place: Values, stored: dict
    ) -> None:
        self._logbook, self._list = logbook, point_list
        self.place = place
        self.path_confirmed = False
        self.left: Values | None = None  # where to come back to from an earlier point
        self.job_number: int = stored.get("job_number", 1)
        self.list_row: int | None = stored.get("list_row")
        self._listed_direction: bool = stored.get("listed_direction", False)
        self.job_first_seq: int = stored.get("job_first_seq", 1)
        # A later record of this place was made here, so the point is done.
        in_format_1 = logbook.log.last_seq * stored.get("revisiting", False)
        self.arrived_seq: int = stored.get("arrived_seq", in_format_1)

    def progress(self) -> dict:
        """What the flash keeps, beside the place."""
        return {
            "job_number": self.job_number,
            "job_first_seq": self.job_first_seq,
            "list_row": self.list_row,
            "listed_direction": self._listed_direction,
            "arrived_seq": self.arrived_seq,
        }

    def job_is_empty(self) -> bool:
        return self.job_first_seq > self._logbook.log.last_seq

    def start_job(self, given: Values, resumed: bool) -> None:
        """Nothing of the last building carries over."""
        self.place, self.path_confirmed, self.left = START, False, None
        self.list_row, self._listed_direction = None, False
        self.job_first_seq = 0 if resumed else self._logbook.log.last_seq + 1
        self.move(given)
        if resumed and "point" not in given:
            self.go_to_unused()

    def move(self, given: Values) -> None:
        """What was measured on the last element lapses. Giving a path confirms it."""
        old, new = self.place, dict(self.place, **given)
        if (new["region"], new["element"]) != (old["region"], old["element"]):
            self.path_confirmed, new["carbonation_mm"] = False, given.get("carbonation_mm")
        if "path_mm" in given:
            self.path_confirmed = given["path_mm"] is not None
        self.place = new

    def correct(self, given: Values) -> None:
        """A path or direction put right during a visit holds for the rest of the same element."""
        self.move(given)
        left = self.left
        if left and all(left[key] == self.place[key] for key in ("region", "element")):
            left.update({key: value for key, value in given.items() if key != "point"})

    def go_to_unused(self) -> None:
        self.move({"point": self._logbook.unused_point(labels_of(self.place))})

    def step(self) -> None:
        """On a list, an element named by hand is numbered on until a row is chosen."""
        now = self.place
        row = self.list_row is not None and (self._list.row(self.list_row) or now)
        if self.list_row is None or not row or row["element"] != now["element"]:
            self.move({"point": following(now["point"])})
        else:  # After a point named by hand, the row that it interrupted is still to be done.
            self.take_row(self.list_row + (row["point"] == now["point"]))

    def look_ahead(self) -> None:
        """A row of a long list is slow to find the first time."""
        self._list.row(self.list_row or 0)

    def take_row(self, index: int) -> None:
        """Past the end of the list, numbering goes on in the last element."""
        row = self._list.row(index)
        self.list_row = index if row else None
        if not row:
            self.go_to_unused()
            return
        listed = self._listed_direction
        if listed and row["element"] != self.place["element"]:
            row.setdefault("direction_deg", None)  # The list gave it for that element only.
        self._listed_direction = row.get("direction_deg", listed or None) is not None
        self.move(row)

    def visit(self, earlier: Record) -> None:
        """Go to a recorded point, set up as it was."""
        given: Values = {key: getattr(earlier, key) for key in LABELS}
        if earlier.path_mm:
            given.update(path_mm=earlier.path_mm, arrangement=earlier.arrangement)
        if earlier.direction_deg is not None:
            given["direction_deg"] = earlier.direction_deg
        self.left = self.left or dict(self.place)
        self.move(given)

    def come_back(self) -> None:
        """Return from a visit. The path stays confirmed only if nothing about it has changed."""
        left, self.left = self.left or self.place, None
        same = all(left[key] == self.place[key] for key in ("region", "element", "path_mm"))
        self.place, self.path_confirmed = left, self.path_confirmed and same
