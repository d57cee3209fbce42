"""A whole meter on the rp2040py emulator: the rp2 port, USB, flash, and the chips around it."""

import select
import socket
import struct
import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

from rp2040py.boards import build_rp2040
from rp2040py.device.bootrom import BOOTROM_B1
from rp2040py.device.load_flash import load_uf2
from rp2040py.execute_batch import execute_batch
from rp2040py.reset_cause import ResetCause
from rp2040py.simulator import Simulator
from rp2040py.usb.cdc import USBCDC
from rp2040py.utils.logging import ConsoleLogger, LogLevel

from sonreb_meter.pico import pins
from tests.meter.pico.chips import Ds3231, St7565, columns_pulled_low

FLASH_START = 0x10000000
CHARACTER_NS = 10 * 1e9 / 9600
SLICE_S = 0.001
IDLE_S = 0.03
BUSY_S = 0.01
TAP_S = 0.06
UARTS = {"hammer": pins.HAMMER_UART, "upv": pins.UPV_UART}
STACK_BYTES = 8192
ERASE_S = 0.045
USB_PACKET_US = 53  # full speed carries 19 packets a millisecond
FILESYSTEM = slice(640 * 1024, 2048 * 1024)
WATCHDOG_CONTROL, WATCHDOG_ON, WATCHDOG_S = 0x40058000, 1 << 30, 8.3


def slow_erasing_rom():
    """The boot ROM, with a wait before each erase: the emulated flash takes no time over one."""
    rom = bytearray(struct.pack(f"<{len(BOOTROM_B1)}I", *BOOTROM_B1))
    entry = rom.index(b"RE", struct.unpack_from("<H", rom, 0x14)[0]) + 2
    unused = 0x3FC0  # part of the boot drive's web page
    # push {r0, r1}; ldr r0, =turns; subs r0, 1; bne .-2; ldr r0, =erase; mov ip, r0; pop; bx ip
    code = (0xB403, 0x4803, 0x3801, 0xD1FD, 0x4802, 0x4684, 0xBC03, 0x4760)
    turns, (erase,) = round(ERASE_S * 125e6 / 3), struct.unpack_from("<H", rom, entry)
    struct.pack_into("<8H2I", rom, unused, *code, turns, erase)
    struct.pack_into("<H", rom, entry, unused | 1)
    return struct.unpack(f"<{len(BOOTROM_B1)}I", rom)


class EmulatedPico:
    """Runs in a thread. `url` is its USB port; `seconds` is its own time, at 125 MHz.

    `program` is a UF2 file, or what to put at the start of the flash. `drawn_s` has the time at
    which each picture was complete on the display, and `input_s` that of the last key or byte.
    """

    def __init__(self, program: bytes | Path, filesystem: bytes = b""):
        self.chip = chip = build_rp2040("pico")
        self._simulator = Simulator(rp2040=chip)
        chip.logger = ConsoleLogger(LogLevel.ERROR)
        chip.load_bootrom(slow_erasing_rom())
        chip.flash[FILESYSTEM.start : FILESYSTEM.start + len(filesystem)] = filesystem
        if isinstance(program, Path):
            load_uf2(program, chip)
        else:
            chip.flash[: len(program)] = program
        chip.core.pc = FLASH_START
        chip.watchdog.on_watchdog_trigger = lambda: self.restart(ResetCause.WATCHDOG)
        self._restarting = None
        self.resets = 0
        self.longest_unfed_s = self._busy_s = 0.0
        self.unfed_s = None  # while the watchdog is off
        self.keys_down = ""
        self.drawn_s, self.input_s = [], 0.0
        self.lock = threading.RLock()
        chip.gpio[pins.USB_POWER].set_input_value(True)
        self._wire_usb()
        self._wire_display()
        self._wire_clock()
        self._wire_keypad()
        self._stopping = False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def seconds(self):
        return self.chip.clock.nanos / 1e9

    def __enter__(self):
        # On a busy computer the chip runs slow, so the laptop's patience follows the chip's time.
        self._monotonic, time.monotonic = time.monotonic, lambda: self.seconds
        return self

    def __exit__(self, *_):
        time.monotonic = self._monotonic
        self._stopping = True
        self._thread.join()
        self._listener.close()

    def filesystem(self):
        with self.lock:
            return bytes(self.chip.flash[FILESYSTEM])

    def wait(self, seconds):
        end = self.seconds + seconds
        while self.seconds < end:
            assert self._thread.is_alive()
            self._thread.join(0.002)

    def press(self, keys):
        for key in keys:
            self.tap(key)
            self.wait_until_idle()

    def tap(self, key):
        with self.lock:
            self.keys_down, self.input_s = key, self.seconds
            self._update_keypad()
        self.wait(TAP_S)
        with self.lock:
            self.keys_down = ""
            self._update_keypad()
        self.wait(TAP_S)

    def wait_until_idle(self):
        while self.seconds - self._busy_s < IDLE_S:
            self.wait(SLICE_S)

    def send(self, line, data):
        """Play `data` into an instrument line, and let the meter take it."""
        self.play(line, data)
        self.wait(IDLE_S)
        self.wait_until_idle()

    def play(self, line, data):
        """At 9600 baud."""
        waiting = deque(data)

        def next_byte():
            self.chip.uart[UARTS[line]].feed_byte(waiting.popleft())
            self.input_s = self.seconds
            if waiting:
                alarm.schedule(CHARACTER_NS)

        with self.lock:
            alarm = self.chip.clock.create_alarm(next_byte)
            alarm.schedule(CHARACTER_NS)
        self.wait((len(data) + 1) * CHARACTER_NS / 1e9)

    def restart(self, cause=ResetCause.RUN_PIN):
        self._restarting, self._simulator.stopped = cause, True

    def stack_bytes(self):
        """The deepest that the stack has been: it starts as zeros."""
        return len(bytes(self.chip.sram[-STACK_BYTES:]).lstrip(b"\0"))

    def _watch(self):
        control = self.chip.read_uint32(WATCHDOG_CONTROL)
        left_s = (control & 0xFFFFFF) / 2e6  # the RP2040 counts down twice a microsecond
        self.unfed_s = WATCHDOG_S - left_s if control & WATCHDOG_ON else None
        self.longest_unfed_s = max(self.longest_unfed_s, self.unfed_s or 0)
        if (self.unfed_s or 0) > BUSY_S:
            self._busy_s = self.seconds

    def _reset(self):
        self.resets += 1
        self.chip.enter_reset(cause=self._restarting)
        self._restarting, self._unplugged = None, True
        self.chip.leave_reset()

    def _run(self):
        """In slices, so that an idle chip's time never runs ahead of the laptop's."""
        simulator = self._simulator
        slice_end = self.chip.clock.create_alarm(lambda: setattr(simulator, "stopped", True))
        while not self._stopping:
            due = time.perf_counter() + SLICE_S
            with self.lock:
                simulator.stopped = False
                slice_end.schedule(SLICE_S * 1e9)
                while not simulator.stopped:
                    execute_batch(simulator, 1)
                self._reset() if self._restarting else self._watch()
            self._serve_usb()
            time.sleep(max(0, due - time.perf_counter()))

    def _wire_usb(self):
        self._usb = USBCDC(self.chip.usb_ctrl)
        self.chip.usb_ctrl.write_delay_microseconds = USB_PACKET_US
        self._from_board = bytearray()
        self._usb.on_serial_data = self._from_board.extend
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._laptop = None
        self._unplugged = False
        self.url = f"socket://127.0.0.1:{self._listener.getsockname()[1]}"

    def _serve_usb(self):
        if self._laptop and self._unplugged:
            self._laptop = self._laptop.close()
        self._unplugged = False
        if not self._usb.dtr:  # not enumerated yet
            return
        ready = select.select([self._laptop or self._listener], [], [], 0)[0]
        if not self._laptop:
            self._from_board.clear()
            if ready:
                self._laptop = self._listener.accept()[0]
                self._laptop.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return
        self._unplugged = True
        with suppress(OSError):
            self._laptop.sendall(self._from_board)
            self._from_board.clear()
            data = self._laptop.recv(256) if ready and not self._usb.tx_fifo.item_count else None
            with self.lock:
                for byte in data or b"":
                    self._usb.send_serial_byte(byte)
            self._unplugged = data == b""

    def _wire_display(self):
        self.display = St7565()
        gpio, bus = self.chip.gpio, self.chip.spi[pins.DISPLAY_SPI]

        def transmit(byte):
            if not gpio[pins.DISPLAY_SELECT].output_value:
                is_data = gpio[pins.DISPLAY_A0].output_value
                self.display.write(byte, is_data)
                if is_data and (self.display.page, self.display.column) == (7, 128):
                    self.drawn_s.append(self.seconds)
            sent.schedule(8e9 / bus.clock_frequency)

        sent = self.chip.clock.create_alarm(lambda: bus.complete_transmit(0))
        bus.on_transmit = transmit

    def _wire_clock(self):
        self.clock = Ds3231()
        bus, pointer = self.chip.i2c[pins.CLOCK_I2C], None

        def connect(address, reading):
            nonlocal pointer
            pointer = pointer if reading else None
            bus.complete_connect(address == Ds3231.ADDRESS)

        def write(byte):
            nonlocal pointer
            if pointer is not None:
                self.clock.registers[pointer] = byte
            pointer = byte if pointer is None else pointer + 1
            bus.complete_write(True)

        def read(_):
            nonlocal pointer
            pointer += 1
            bus.complete_read(self.clock.registers[pointer - 1])

        bus.on_connect, bus.on_write_byte, bus.on_read_byte = connect, write, read

    def _wire_keypad(self):
        rows = [self.chip.gpio[number] for number in pins.KEYPAD_ROWS]
        columns = [self.chip.gpio[number] for number in pins.KEYPAD_COLUMNS]

        def update(*_):
            low = [i for i, row in enumerate(rows) if row.output_enable and not row.output_value]
            joined = columns_pulled_low(self.keys_down, low)
            for index, column in enumerate(columns):
                column.set_input_value(False) if index in joined else column.release_input()

        self._update_keypad = update
        for row in rows:
            row.add_listener(update)
