"""A command on a terminal of its own, and the user who sits at it."""

import os
import select
import termios

from processes import wait_until


class Terminal:
    def __init__(self, cluster, line, script=None, **options):
        self._keyboard, self._device = os.openpty()
        self._shown = b""
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], self._device)
        self.command = cluster.start(line, script, **streams, **options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.command.discard()
        os.close(self._keyboard)
        os.close(self._device)

    def type(self, text):
        os.write(self._keyboard, text.encode())

    def resize(self, rows, columns):
        termios.tcsetwinsize(self._keyboard, (rows, columns))

    def echoes(self):
        return bool(termios.tcgetattr(self._device)[3] & termios.ECHO)

    def screen(self):
        while select.select([self._keyboard], [], [], 0)[0]:
            self._shown += os.read(self._keyboard, 4096)
        return self._shown.decode().replace("\r\n", "\n")

    def await_text(self, text, times=1):
        wait_until(
            lambda: self.screen().count(text) >= times, lambda: f"{text!r} in {self.screen()!r}"
        )
