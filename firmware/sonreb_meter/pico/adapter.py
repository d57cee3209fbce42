"""The Pico's side of the `Board` protocol in sonreb_meter/board.py."""

import binascii
import os
import time

import machine

from sonreb_meter.board import Port
from sonreb_meter.hints import Any
from sonreb_meter.pico import layout, pins
from sonreb_meter.pico.clock import Clock
from sonreb_meter.pico.display import Display
from sonreb_meter.pico.heap import Heap
from sonreb_meter.pico.keypad import SCAN_MS, Keypad
from sonreb_meter.pico.ports import InstrumentPort, LaptopPort

WATCHDOG_MS = 8300  # the RP2040 counts to 8388 at most
IDLE_MS = 2
USB_DRAIN_MS = 100
BEEP_HZ = 4000  # the sounder's resonance
# Three AA cells, read through the Pico's own supply divider.
EMPTY_MV, FULL_MV, DIODE_DROP_MV = 3 * 1050, 3 * 1500, 250
FULL_SCALE_MV, SAMPLES = 3 * 3300, 8


class Pico:
    """Ports, clock, storage, keys and display."""

    def __init__(self, display: Display, keypad: Keypad, built_in_model: Any = None) -> None:
        self.name = binascii.hexlify(machine.unique_id()).decode()
        self.folder = layout.DATA_FOLDER
        self.built_in_model = built_in_model
        self.hung = machine.reset_cause() == machine.WDT_RESET
        self.laptop: Port = LaptopPort()
        self.hammer: Port = InstrumentPort(pins.HAMMER_UART, pins.HAMMER_TX, pins.HAMMER_RX)
        self.upv: Port = InstrumentPort(pins.UPV_UART, pins.UPV_TX, pins.UPV_RX)
        self._display = display
        self._keypad = keypad
        self._clock = Clock()
        self._on_usb = machine.Pin(pins.USB_POWER, machine.Pin.IN)
        self._supply = machine.ADC(machine.Pin(pins.SUPPLY_THIRD))
        self._beeper = machine.PWM(machine.Pin(pins.BEEPER), freq=BEEP_HZ, duty_u16=0)
        self._beep_ends_ms: Any = None
        self._heap = Heap()
        self._ticks_ms = time.ticks_ms()
        # One repeating timer: a full queue drops callbacks, and must not drop the only one that
        # ends a beep. It is kept, because collecting it would stop it.
        self._timer = machine.Timer(
            -1, mode=machine.Timer.PERIODIC, period=SCAN_MS, callback=self._tick
        )
        self._watchdog = machine.WDT(timeout=WATCHDOG_MS)  # nothing but a reset stops it now

    def elapsed_ms(self) -> int:
        before, self._ticks_ms = self._ticks_ms, time.ticks_ms()
        return time.ticks_diff(self._ticks_ms, before)

    def now(self) -> int | None:
        return self._clock.now()

    def set_clock(self, seconds: int) -> None:
        self._clock.set(seconds)

    def key(self) -> str | None:
        return self._keypad.next_key()

    def show(self, pixels: bytearray) -> None:
        self._display.show(pixels)
        self._heap.has_drawn = True

    def set_display(self, awake: bool) -> None:
        self._display.set_awake(awake)

    def beep(self, duration_ms: int) -> None:
        self._beep_ends_ms = None
        self._beeper.duty_u16(1 << 15)
        self._beep_ends_ms = time.ticks_add(time.ticks_ms(), duration_ms)

    def _tick(self, _: machine.Timer) -> None:
        self._keypad.scan()
        ends_ms = self._beep_ends_ms
        if ends_ms is not None and time.ticks_diff(time.ticks_ms(), ends_ms) >= 0:
            self._beep_ends_ms = None
            self._beeper.duty_u16(0)

    def battery_percent(self) -> int | None:
        """An alkaline cell's voltage falls roughly in step with its charge. USB power hides it."""
        if self._on_usb.value():
            return None
        counts = 0
        for _ in range(SAMPLES):  # no generator: an idle meter must make no garbage
            counts += self._supply.read_u16()
        cells_mv = counts // SAMPLES * FULL_SCALE_MV // 65535 + DIODE_DROP_MV
        return max(0, min(100, 100 * (cells_mv - EMPTY_MV) // (FULL_MV - EMPTY_MV)))

    def free_bytes(self) -> int:
        _, block_bytes, _, free_blocks = os.statvfs(self.folder)[:4]
        return block_bytes * free_blocks

    def rest(self, busy: bool) -> None:
        self._watchdog.feed()
        self._heap.tend(busy)
        if not busy:
            time.sleep_ms(IDLE_MS)

    def restart(self, maintenance: bool) -> None:
        if maintenance:
            open(layout.MAINTENANCE_REQUEST, "w").close()
        time.sleep_ms(USB_DRAIN_MS)
        machine.reset()
