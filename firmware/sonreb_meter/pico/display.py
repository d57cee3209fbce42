"""The GMG12864-06D display: 128 x 64 pixels behind an ST7565R controller, on SPI."""

from time import sleep_ms

from machine import SPI, Pin

from sonreb_meter.board import HEIGHT, WIDTH
from sonreb_meter.pico import pins

CONTRAST = 0x11  # 0 to 63; users of this module report 0x0F to 0x13

# Waking sends the whole set-up, which also recovers a controller upset by static.
WAKE = (
    b"\xa4\xa6"  # show the memory, a set bit dark
    b"\x40\xa0\xc8"  # first line 0, columns in order, rows reversed
    b"\xa2\x2f\xf8\x00"  # bias 1/9; booster, regulator and follower on; booster x4
    b"\x27\x81" + bytes((CONTRAST,)) + b"\xac\x00\xaf"  # regulator, contrast, no indicator, on
)
SLEEP = b"\xae\xa5"  # display off followed by all points on is the controller's sleep command
PAGE_STARTS = [bytes((0xB0 | page, 0x10, 0)) for page in range(HEIGHT // 8)]  # and column 0


class Display:
    """The panel and its backlight."""

    def __init__(self) -> None:
        self._select = Pin(pins.DISPLAY_SELECT, Pin.OUT, value=1)
        self._is_data = Pin(pins.DISPLAY_A0, Pin.OUT, value=0)
        self._backlight = Pin(pins.BACKLIGHT, Pin.OUT, value=0)
        self._spi = SPI(
            pins.DISPLAY_SPI,
            baudrate=4_000_000,
            sck=Pin(pins.DISPLAY_CLOCK),
            mosi=Pin(pins.DISPLAY_DATA),
        )
        reset = Pin(pins.DISPLAY_RESET, Pin.OUT, value=0)
        sleep_ms(2)
        reset.value(1)
        sleep_ms(2)
        self.show(bytearray(WIDTH * HEIGHT // 8))  # the memory powers up full of noise
        self.set_awake(True)

    def show(self, pixels: bytearray) -> None:
        """Draw 8 pages of 128 columns."""
        view = memoryview(pixels)
        for page, start in enumerate(PAGE_STARTS):
            self._send(start, is_data=False)
            self._send(view[page * WIDTH : (page + 1) * WIDTH], is_data=True)

    def set_awake(self, awake: bool) -> None:
        """Asleep, the panel is blank and dark but keeps its picture."""
        self._send(WAKE if awake else SLEEP, is_data=False)
        self._backlight.value(awake)

    def _send(self, content: bytes | memoryview, is_data: bool) -> None:
        self._is_data.value(is_data)
        self._select.value(0)
        self._spi.write(content)
        self._select.value(1)
