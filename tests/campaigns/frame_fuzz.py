"""Fuzzing the frame parser, the meter's requests and the stored log."""

from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from sonreb.models.loading import load_model
from sonreb.models.meter_program import meter_program
from sonreb_meter.instruments.lines import LineSplitter
from sonreb_meter.link import frames
from sonreb_meter.meter import Meter
from sonreb_meter.storage import entries
from tests.campaigns.rigs.board import MemoryBoard, append, measure, open_log, stored

ODD_VALUES = [None, True, -1, 0, 2**70, 1.5, "", "x", "../general.py", "µ" * 300, [], [[]], {}]
REQUESTS = {
    "records": {"from": 1, "to": 3, "job": None, "bytes": 500},
    "set": {"beep": "off"},
    "points": {"rows": [["", "C1", "1", "300", "0"]], "first": True, "last": False},
    "anvil-checks": 1,
    "watch": "hammer",
    "erase": {"meter": "another", "through": 3},
    "model-begin": {"size": 10},
    "model-data": {"at": 0, "data": "AAAA"},
    "model-end": {"sha256": "00"},
    "model-use": {"file": "model-0.py"},
    "unheard-of": None,
}


def run(quick):
    random, scale = Random(7), 1 if quick else 50
    counts = Counter()
    with TemporaryDirectory() as folder:
        for _ in range(2000 * scale):
            mangle_a_frame(random)
            counts["mangled frames, none misread"] += 1
        meter = working_meter(Path(folder, "meter"))
        for number in range(200 * scale):
            send_nonsense(random, meter, str(number))
            counts["sound frames holding nonsense, each answered"] += 1
        for number in range(20 * scale):
            damage_a_log(random, Path(folder, str(number)))
            counts["damaged logs, with every other record read"] += 1
    return dict(counts)


def mangled(random, data):
    at, run = random.randrange(len(data)), random.choice([1, 1, 2, 9, 200])
    middle = random.choice([b"", data[at : at + run] * 2, random.randbytes(run), b"[" * 5000])
    return data[:at] + middle + data[at + run :]


def mangle_a_frame(random):
    """A mangled frame is read as it was sent or not at all, and the next one is read."""
    sent = (str(random.randrange(10**6)), "set", {"element": random.choice(ODD_VALUES)})
    stream = mangled(random, frames.encode("?", *sent)) + frames.encode("?", "next", "hello", None)
    lines, cut = LineSplitter(frames.MAX_REQUEST_BYTES), random.randrange(len(stream))
    found = lines.feed(stream[:cut]) + lines.feed(stream[cut:])
    assert all(len(line or b"") <= frames.MAX_REQUEST_BYTES for line in found)
    *earlier, last = filter(None, (frames.decode(line, "?") for line in found))
    assert last == ("next", "hello", None) and all(each == sent for each in earlier), stream


def working_meter(folder):
    folder.mkdir()
    (folder / "general.py").write_bytes(meter_program(load_model()))
    meter = Meter(MemoryBoard(folder))
    meter.survey.change({"advance": "auto", "path_mm": "300"})
    for number in range(3):
        measure(meter, number)
    return meter


def send_nonsense(random, meter, request_id):
    """The meter answers, and keeps its records and its model."""
    verb, body = random.choice(list(REQUESTS.items()))
    if isinstance(body, dict) and random.random() < 0.8:
        body = body | {random.choice(list(body)): random.choice(ODD_VALUES)}
    else:
        body = random.choice(ODD_VALUES)
    line = meter.board.laptop
    line.incoming, line.outgoing = frames.encode("?", request_id, verb, body), b""
    while line.incoming:
        meter.poll()
    assert frames.decode(line.outgoing.strip(), "=")[0] == request_id, (verb, body)
    assert (meter.survey.log.count, meter.survey.models.active.NAME) == (3, "general"), (verb, body)


def damage_a_log(random, folder):
    """Exactly the records that the damage touches are reported, and numbering goes on."""
    folder.mkdir()
    log = open_log(MemoryBoard(folder))
    payloads = [random.randbytes(random.randint(1, 200)) for _ in range(30)]
    for payload in payloads:
        append(log, payload, "site")
    packed = [entries.pack(seq, "site", payload) for seq, payload in enumerate(payloads, 1)]
    segment = folder / "log" / "0"
    content = segment.read_bytes()
    content = random.choice([mangled(random, content), content[: random.randrange(len(content))]])
    segment.write_bytes(content)
    log = open_log(MemoryBoard(folder))
    assert append(log, b"next", "site") == 31
    found = stored(open_log(MemoryBoard(folder)))
    # A record cut short by a byte is whole again if the next one starts with that byte.
    content = segment.read_bytes()
    sound = [(seq, payloads[seq - 1]) for seq, entry in enumerate(packed, 1) if entry in content]
    assert found == [*sound, (31, b"next")]
