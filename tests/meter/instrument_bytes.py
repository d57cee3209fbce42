"""What the James instruments send, built from the description of their formats."""

from datetime import datetime, timedelta
from fractions import Fraction

from sonreb_meter.choices import DEFAULTS
from sonreb_meter.instruments import STALE_MS, open_driver
from sonreb_meter.settings import changed

MORNING = datetime(2026, 3, 9, 8, 30)
CURVE_OFFSETS_MPA = {"F": 27.55, "W": 32.6, "C": 41.0}


def hammer_packet(number, readings, kind="SP", angle="W", when=MORNING, limit=12):
    """`kind` is "R#" (rebound only, and no angle), "SP" (psi) or "SM" (MPa)."""

    def cell(rn):
        if kind == "R#":
            return f"{rn:2}"
        mpa = 1.95 * rn - CURVE_OFFSETS_MPA[angle]
        mark, mpa = ("<", 10) if mpa < 10 else (">", 58) if mpa > 58 else (" ", mpa)
        return f"{rn:2}{mark}" + (f"{mpa * 145:4.0f}" if kind == "SP" else f"{mpa:2.0f}xx")

    kept = [rn for rn in readings if abs(rn - Fraction(sum(readings), len(readings))) <= limit]
    mean = int(Fraction(sum(kept), len(kept)) + Fraction(1, 2))
    summary = [mean, (min(kept) + max(kept)) // 2, min(kept), max(kept)]
    unused = ("  " if kind == "R#" else "  xxxxx") * (20 - len(readings))
    cells = "".join(map(cell, readings)) + unused + "".join(map(cell, summary))
    aim = "  " if kind == "R#" else angle + "U"
    return f"\x02{number:3}{kind}{limit:2}{cells}{aim}{when:%H%M%m%d%y}X\x03".encode()


def hammer_upload(random, count, kinds=("SP", "SM", "R#")):
    """Packets from one even concrete, which is where a splice is hardest to see."""
    return [
        hammer_packet(
            number,
            [round(random.gauss(38, 2.5)) for _ in range(12)],
            random.choice(kinds),
            random.choice("WWWFC"),
            MORNING + timedelta(minutes=number),
        )
        for number in range(count)
    ]


def vmeter_report(number, transit_us, inches=11.8, wave="P", when=MORNING, ending="\r\n"):
    lines = [
        "",
        "James Instruments V-METER MK IV",
        f"Test:   {number}     Test Date/Time:   {when:%m/%d/%y %I:%M:%S} {'AP'[when.hour > 11]}M",
        "",
        f"Transit Time:   {transit_us:.1f} microseconds",
        f"SET P-DISTANCE:   {inches} inches",
        f"Measured P-VELOCITY:   {inches / 12 / transit_us * 1e6:.0f} feet/second",
        "Rate: 1.0 mHz   Gain: 500   Density: 150 lbs/cubic foot",
        f"WAVE TYPE: '{wave}'",
        "Young's modulus: 4.10E+6 psi   Poisson's ratio: 0.10 SIMPLE",
        *(str(sample * 977 % 65536 - 32768) for sample in range(40)),
        "End",
        "",
    ]
    return ending.join(lines).encode()


def driver_for(line, **settings):
    return open_driver(line, changed(DEFAULTS, settings))


def play(driver, data, chunk=256):
    """All that the driver makes of `data` followed by silence."""
    found = []
    for start in range(0, len(data), chunk):
        found += driver.feed(data[start : start + chunk], 1)
    while more := driver.feed(b"", STALE_MS):
        found += more
    return found
