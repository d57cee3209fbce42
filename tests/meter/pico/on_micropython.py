"""Checks of the Pico adapter. MicroPython runs the one that is named on its command line."""

import os
import sys
import time

from tests.meter.pico.fake_machine import Reset, bench

# isort: split
from sonreb_meter.board import KEY_ROWS
from sonreb_meter.pico import boot, layout, pins
from sonreb_meter.pico.adapter import Pico
from sonreb_meter.pico.display import Display
from sonreb_meter.pico.keypad import Keypad

LEAP_DAY_2028_S = 888_795_959  # 2028-02-29 23:45:59


def new_board():
    return Pico(Display(), Keypad())


def typed(board, *moves):
    """The keys that come of (keys down, milliseconds) moves."""
    for bench.keys_down, duration_ms in moves + (("", 50),):  # noqa: RUF005
        bench.wait(duration_ms)
    return "".join(board.key() or "" for _ in range(20))


def resets(action):
    try:
        action()
    except Reset:
        return True
    return False


def check_display_starts_blank_and_shows_every_pixel():
    board = new_board()
    assert bench.display.picture() == bytes(1024)
    pixels = bytearray(index * 7 % 251 for index in range(1024))
    board.show(pixels)
    assert bench.display.picture() == pixels
    assert bench.display.arguments == {0xF8: 0, 0x81: 0x11, 0xAC: 0}


def check_display_sleeps_and_wakes_even_after_an_upset():
    board = new_board()
    board.show(bytearray(b"\x81" * 1024))
    board.set_display(False)
    assert bench.display.asleep() and not bench.outputs[pins.BACKLIGHT]
    bench.display.reset()
    board.set_display(True)
    assert bench.display.picture() == b"\x81" * 1024 and bench.outputs[pins.BACKLIGHT]


def check_every_key_gives_its_character():
    board = new_board()
    for key in "".join(KEY_ROWS):
        assert typed(board, (key, 50)) == key


def check_a_bouncing_or_held_key_counts_once_and_a_spike_not_at_all():
    board = new_board()
    bounce = [("5", 2), ("", 2)] * 2
    for phase_ms in range(10):
        bench.wait(phase_ms)
        assert typed(board, *bounce + [("5", 300)] + bounce) == "5"  # noqa: RUF005
        assert typed(board, ("5", 6)) == ""
        assert typed(board, ("5", 20)) == "5"
        bench.unfed_ms = 0


def check_a_glove_on_two_keys_types_no_second_digit():
    board = new_board()
    assert typed(board, ("45", 100)) == ""
    assert typed(board, ("4", 50), ("45", 50), ("5", 50)) == "4"


def check_presses_wait_while_the_meter_is_busy():
    board = new_board()
    moves = [move for key in "3344#0123456789ABCD" for move in ((key, 40), ("", 40))]
    assert typed(board, *moves) == "3344#0123456789"
    assert typed(board, ("7", 40)) == "7"


def check_scanning_allocates_nothing():
    import micropython

    keypad = Keypad()
    scan = keypad.scan
    for pin in keypad._rows + keypad._columns:
        pin.value = lambda level=0: 1
    micropython.heap_lock()
    for _ in range(5):
        scan()
    micropython.heap_unlock()
    assert keypad.next_key() is None


def check_clock_is_unset_until_it_is_set():
    board = new_board()
    assert board.now() is None
    board.set_clock(LEAP_DAY_2028_S)
    assert bench.clock.registers[:7] == b"\x59\x45\x23\x01\x29\x02\x28"
    assert not bench.clock.registers[0x0E] & 0x80
    assert new_board().now() == LEAP_DAY_2028_S


def check_clock_keeps_dates_that_overflow_the_ports_calendar():
    board = new_board()
    for seconds, digits in ((1_425_254_400, b"\x01\x03\x45"), (3_155_759_999, b"\x31\x12\x99")):
        board.set_clock(seconds)
        assert bench.clock.registers[4:7] == digits and board.now() == seconds


def check_a_stopped_or_missing_clock_gives_no_time():
    board = new_board()
    board.set_clock(LEAP_DAY_2028_S)
    bench.clock.registers[0x0F] |= 0x80
    assert board.now() is None
    bench.clock = None
    board.set_clock(LEAP_DAY_2028_S)
    assert board.now() is None


def check_a_clock_left_in_mid_read_is_freed():
    new_board().set_clock(LEAP_DAY_2028_S)
    bench.stuck_clock_pulses = 8
    assert new_board().now() == LEAP_DAY_2028_S


def check_each_instrument_line_keeps_seconds_of_data():
    board = new_board()
    upload = bytes(range(256)) * 8
    bench.uarts[pins.HAMMER_UART].arrive(upload)
    bench.uarts[pins.UPV_UART].arrive(b"71.4\r")
    board.hammer.configure(9600, "8N1")
    pieces = [board.hammer.read() for _ in range(9)]
    assert b"".join(pieces) == upload and len(pieces[0]) == 256 and pieces[-1] == b""
    assert board.upv.read() == b"71.4\r"


def check_framing_reaches_the_uart_and_writing_never_waits():
    board = new_board()
    board.upv.configure(2400, "7E2")
    board.hammer.configure(115200, "8O1")
    assert bench.uarts[pins.UPV_UART].line == (2400, 7, 0, 2)
    assert bench.uarts[pins.HAMMER_UART].line == (115200, 8, 1, 1)
    assert [board.upv.write(bytes(500)) for _ in range(2)] == [64, 0]


def check_a_beep_ends_by_itself_even_if_the_callback_that_was_due_is_dropped():
    board = new_board()
    assert not bench.beeping
    board.beep(200)
    bench.wait(10)
    assert bench.beeping
    time.sleep_ms(201)  # No callback is served, as when their queue is full.
    bench.wait(5)
    assert not bench.beeping


def check_battery_gauge():
    board = new_board()
    for bench.supply_mv, percent in ((4600, 100), (3580, 50), (2500, 0)):
        assert board.battery_percent() == percent
    bench.inputs[pins.USB_POWER] = 1
    assert board.battery_percent() is None


def check_watchdog_bites_only_a_loop_that_has_stopped():
    board = new_board()
    for _ in range(3):
        bench.wait(5000)
        board.rest(True)
    assert resets(lambda: bench.wait(8388))


def check_name_room_and_elapsed_time():
    os.mkdir(layout.DATA_FOLDER)
    board = new_board()
    assert board.name == "e6613852834b2c2e" and board.free_bytes() > 0
    board.rest(False)
    assert board.elapsed_ms() >= 1


class Firmware:
    """Takes the place of sonreb_meter.meter, to see what boot does around it."""

    def __init__(self, failure=Reset):
        self.failure, self.guarded = failure, []
        sys.modules["sonreb_meter.meter"] = self

    def run(self, board):
        self.guarded.append(bench.watchdog_ms is not None)
        raise self.failure


def check_a_maintenance_request_stops_one_start_with_no_watchdog():
    firmware = Firmware()
    assert resets(lambda: new_board().restart(maintenance=True))
    bench.watchdog_ms = None
    boot.start()
    assert bench.watchdog_ms is None and not firmware.guarded and any(bench.display.picture())
    assert resets(boot.start) and firmware.guarded == [True]


def check_only_the_star_key_held_at_power_on_asks_for_maintenance():
    firmware = Firmware()
    bench.keys_down = "*"
    boot.start()
    assert bench.watchdog_ms is None and not firmware.guarded
    bench.keys_down = "5"
    assert resets(boot.start) and firmware.guarded == [True]


def check_firmware_that_dies_restarts_into_maintenance():
    firmware = Firmware(MemoryError)
    assert resets(boot.start)
    boot.start()
    assert len(firmware.guarded) == 1


def check_firmware_that_does_not_load_leaves_the_repl_with_no_watchdog():
    sys.modules["sonreb_meter.meter"] = os
    try:
        boot.start()
    except ImportError:
        assert bench.watchdog_ms is None and any(bench.display.picture())
    else:
        raise AssertionError("it started")


globals()[sys.argv[1]]()
print("passed")
