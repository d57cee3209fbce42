"""The meter's end of the link, when its heap is short of room."""

from sonreb_meter.link import frames
from tests.meter.hands import Hands


class TooLongToGrow(bytes):
    def __add__(self, more):
        raise MemoryError


def test_a_request_that_finds_no_room_does_not_block_the_next(tmp_path):
    hands = Hands(tmp_path)
    hands.meter._server._lines.pending = TooLongToGrow(b"? 1 model-data ")
    for _ in range(2):
        hands.board.laptop.incoming += frames.encode(frames.REQUEST, "2", "status", None)
        hands.settle()
    assert frames.decode(hands.board.laptop.outgoing.strip(), frames.REPLY)[:2] == ("2", "ok")
