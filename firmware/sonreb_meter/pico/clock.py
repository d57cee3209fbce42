"""The DS3231 clock, which keeps local time on its coin cell while the meter is off."""

import time

from machine import I2C, Pin

from sonreb_meter.pico import pins
from sonreb_meter.rules.dates import clock_fields, clock_seconds

ADDRESS = 0x68
TIME_REGISTER = 0x00  # seconds, minutes, hours, weekday, day, month, year: two digits a byte
CONTROL_REGISTER = 0x0E
STATUS_REGISTER = 0x0F
RUN_ON_BATTERY = b"\x04"  # oscillator enabled, square wave and alarms off
HAS_STOPPED = 0x80
TWELVE_HOUR = 0x40


def _free_the_bus() -> None:
    """A reset in mid-read leaves the clock holding the data line until its byte is clocked out."""
    data = Pin(pins.CLOCK_SDA, Pin.IN, Pin.PULL_UP)
    clock = Pin(pins.CLOCK_SCL, Pin.OPEN_DRAIN, Pin.PULL_UP, value=1)
    for _ in range(9):
        if data.value():
            return
        for level in (0, 1):
            clock.value(level)
            time.sleep_us(10)


class Clock:
    """A clock that is missing, has stopped or was never set gives no time, never a wrong one."""

    def __init__(self) -> None:
        _free_the_bus()
        self._bus = I2C(
            pins.CLOCK_I2C, scl=Pin(pins.CLOCK_SCL), sda=Pin(pins.CLOCK_SDA), freq=100_000
        )

    def now(self) -> int | None:
        """Seconds since 2000-01-01."""
        try:
            registers = self._bus.readfrom_mem(ADDRESS, TIME_REGISTER, STATUS_REGISTER + 1)
        except OSError:
            return None
        if registers[STATUS_REGISTER] & HAS_STOPPED or registers[2] & TWELVE_HOUR:
            return None
        second, minute, hour, _, day, month, year = [
            (digits >> 4) * 10 + (digits & 15) for digits in registers[:7]
        ]
        return clock_seconds(year, month, day, hour, minute, second) or None

    def set(self, seconds: int) -> None:
        """Set the time, and only then mark it as good."""
        year, month, day, hour, minute, second = clock_fields(seconds)
        fields = (second, minute, hour, 1, day, month, year % 100)
        digits = bytes((field // 10) << 4 | field % 10 for field in fields)
        try:
            self._bus.writeto_mem(ADDRESS, TIME_REGISTER, digits)
            self._bus.writeto_mem(ADDRESS, CONTROL_REGISTER, RUN_ON_BATTERY)
            self._bus.writeto_mem(ADDRESS, STATUS_REGISTER, b"\x00")
        except OSError:
            pass  # the meter works without a clock: its records say that the time is unset
