"""Power-on: run the meter, or stop at the REPL, with no watchdog, for maintenance."""

import gc
import os

import framebuf

from sonreb_meter.board import HEIGHT, WIDTH
from sonreb_meter.pico import layout
from sonreb_meter.pico.display import Display
from sonreb_meter.pico.keypad import KEYS, Keypad

MAINTENANCE_KEY = "*"


def start(built_in_model: object = None) -> None:
    """Run the meter for ever. Returning, or raising, leaves the board at its REPL."""
    display, keypad = Display(), Keypad()
    if _take_maintenance_request() or keypad.key_down() == KEYS.index(MAINTENANCE_KEY):
        _notice(display, "Maintenance\n\nSwitch off and\non to measure.")
        return
    _notice(display, "sonreb\n\nStarting...")
    gc.threshold(20 * 1024)  # Until the first screen. It packs the modules and what stays.
    try:
        # Only now, so that a failure to load is told on the screen, with no watchdog running.
        from sonreb_meter.meter import run
        from sonreb_meter.pico.adapter import Pico

        board = Pico(display, keypad, built_in_model)
    except Exception:
        _notice(display, "Cannot start.\nRecords are kept\n\nOn the laptop:\nsonreb install")
        raise
    try:
        run(board)
    finally:
        # Otherwise the watchdog would restart a meter that cannot run, over and over.
        board.restart(maintenance=True)


def _take_maintenance_request() -> bool:
    try:
        os.remove(layout.MAINTENANCE_REQUEST)
    except OSError:
        return False
    return True


def _notice(display: Display, text: str) -> None:
    """Show text in MicroPython's built-in font, which needs none of the meter's own code."""
    pixels = bytearray(WIDTH * HEIGHT // 8)
    canvas = framebuf.FrameBuffer(pixels, WIDTH, HEIGHT, framebuf.MONO_VLSB)
    for row, line in enumerate(text.split("\n")):
        canvas.text(line, 0, 4 + 11 * row, 1)
    display.show(pixels)
