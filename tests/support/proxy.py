"""A TCP proxy on loopback, whose connections can be made to stall."""

import socket
import threading
from contextlib import suppress


class Proxy:
    def __init__(self, target_port):
        self.target_port = target_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._flowing, self._closed = threading.Event(), threading.Event()
        self._live, self._stranded = set(), set()
        self.resume()
        threading.Thread(target=self._accept, daemon=True).start()

    def pause(self):
        """Old and new connections carry nothing, and lose nothing."""
        self._flowing.clear()

    def resume(self):
        self._flowing.set()

    def strand(self):
        """The open connections go silent for good, and new ones work. Gives their number."""
        ends = set(self._live)
        self._stranded |= ends
        self._live -= ends
        return len(ends) // 2

    def close(self):
        self._closed.set()
        self.resume()
        _shut(self._listener, *self._live, *self._stranded)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=[near], daemon=True).start()

    def _serve(self, near):
        with (
            suppress(OSError),
            near,
            socket.create_connection(("127.0.0.1", self.target_port)) as far,
        ):
            self._live |= {near, far}
            back = threading.Thread(target=self._carry, args=[far, near], daemon=True)
            back.start()
            self._carry(near, far)
            back.join()
            self._live -= {near, far}

    def _carry(self, source, sink):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 16):
                self._hold(source)
                sink.sendall(data)
        # Neither end of a stalled connection learns that the other has given up.
        self._hold(source)
        _shut(source, sink)

    def _hold(self, end):
        (self._closed if end in self._stranded else self._flowing).wait()


def _shut(*ends):
    for end in ends:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
