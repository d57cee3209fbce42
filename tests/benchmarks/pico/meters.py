"""Emulated meters in the states that the benchmark starts from, and what it asks of any meter."""

from contextlib import contextmanager
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from sonreb.link.client import connect
from sonreb.link.install.image import board_files
from sonreb.link.pulling import fetch, read_status
from sonreb_meter.rules import record
from sonreb_meter.storage import digests
from tests.benchmarks.pico.emulator import EmulatedPico
from tests.campaigns.rigs.board import add_record
from tests.campaigns.rigs.launch import littlefs, site_program
from tests.meter.hands import Hands
from tools import uf2

STORED = 5100  # The points measured on top of these cross a segment's end.
LISTED = 2000
JOB = "Riverside car park, 2027"
REGIONS = [f"Columns of level {level}" for level in range(1, 9)]


@cache
def stock():
    """MicroPython alone. It does not change, so it is built once."""
    binary = uf2.BUILD / "stock.bin"
    if not binary.exists():
        binary.write_bytes(uf2.build(with_meter=False))
    return binary.read_bytes()


image = cache(uf2.make_image)


def place_of(number):
    """The region, element and point of a job's record: ten points to an element."""
    return REGIONS[number * len(REGIONS) // STORED], f"C{number // 10 + 1}", str(number % 10 + 1)


@cache
def long_job():
    """The files of a meter with a long job, its point list, eight site models and many uploads."""
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        hands = Hands(folder, job=JOB, region=REGIONS[0], element="C1", path_mm=300)
        survey, chance = hands.meter.survey, Random(0)
        hands.point()
        first = hands.last
        for number in range(1, STORED):
            region, element, point = place_of(number)
            add_record(hands.meter, first.copy(region=region, element=element, point=point))
        for region in REGIONS:
            hands.flash(site_program(region, JOB))
        digests.remember(hands.board, [f"{chance.getrandbits(64):016x}" for _ in range(2000)])
        digests.remember(hands.board, [f"{chance.getrandbits(64):016x}" for _ in range(1900)])
        rows = [[REGIONS[-1], f"W{row // 10}", row % 10 + 1, 300, 0] for row in range(LISTED)]
        survey.load_points(rows, True, True)
        survey.go_to_row(LISTED - 100)
        hands.settle()
        paths = [path for path in folder.rglob("*") if path.is_file()]
        return {f"meter/{path.relative_to(folder).as_posix()}": path.read_bytes() for path in paths}


@contextmanager
def meter_with_long_job(frozen, **replaced):
    """Just switched on. `replaced` gives other files, by their paths."""
    files = long_job() if frozen else board_files() | long_job() | replaced
    with EmulatedPico(image() if frozen else stock(), littlefs(files)) as pico:
        yield pico


@contextmanager
def twin_with_long_job():
    with TemporaryDirectory() as temporary:
        for path, content in long_job().items():
            Path(temporary, path).parent.mkdir(parents=True, exist_ok=True)
            Path(temporary, path).write_bytes(content)
        yield Hands(Path(temporary, "meter"))


def first_screen_s(pico):
    """The time at which a meter that was just switched on shows the point in hand."""
    while len(pico.drawn_s) < 3:  # a blank one, "Starting", and then that
        assert pico.seconds < 240, "The meter did not start."
        pico.wait(0.01)
    assert pico.display.picture()
    return pico.drawn_s[2]


def healthy_info(pico):
    with connect(pico.url) as meter:
        info = meter.info()
    assert not info["crash"], info["crash"]["text"]
    return info


def records_at(port):
    with connect(port) as meter:
        status = read_status(meter)
        stored = fetch(meter, status.meter, status.first, status.last, None, [])
        return [record.decode(payload) for _, payload in stored]
