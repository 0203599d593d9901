"""Writing a bag on a thread of its own, so that a large image never holds up the next message."""

import queue
import threading
import time

from ragu_core.errors import RaguError
from ragu_nodes.recording.bag_writer import BagWriter

# With the time to write, a killed recorder then loses under half a second.
COMMIT_S = 0.4
# What is waiting must still be written in the few seconds that a node is given to end.
_MOST_WAITING_BYTES = 256 * 2**20


class BackgroundWriter:
    """Queues messages for a BagWriter, and commits them every COMMIT_S."""

    def __init__(self, bag: BagWriter) -> None:
        self._bag = bag
        self._waiting: queue.SimpleQueue[tuple[str, int, bytes] | None] = queue.SimpleQueue()
        # Each thread adds to one of these only, so they need no lock.
        self._added_bytes = self._written_bytes = 0
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._write, daemon=True)
        self._thread.start()

    def add(self, topic: str, logged_ns: int, serialized: bytes) -> None:
        """Raises if the run can no longer be recorded. The bag keeps what was added before."""
        if self._added_bytes - self._written_bytes > _MOST_WAITING_BYTES:
            self.close()
            raise RaguError(
                "the recording cannot keep up; record to a faster disk, or lower the cameras' "
                "size or rate"
            )
        if self._failure:
            raise self._failure
        self._added_bytes += len(serialized)
        self._waiting.put((topic, logged_ns, serialized))

    def close(self) -> None:
        """Write all that is waiting, and finish the bag."""
        self._waiting.put(None)
        self._thread.join()
        if self._failure:
            raise self._failure

    def _write(self) -> None:
        try:
            while self._write_for(COMMIT_S):
                self._bag.commit()
            self._bag.close()
        except Exception as error:  # raised again on the node's own thread
            self._failure = error

    def _write_for(self, duration_s: float) -> bool:
        """False once `close` has been called and nothing is left."""
        until = time.monotonic() + duration_s
        while (left_s := until - time.monotonic()) > 0:
            try:
                entry = self._waiting.get(timeout=left_s)
            except queue.Empty:
                break
            if entry is None:
                return False
            self._bag.add(*entry)
            self._written_bytes += len(entry[2])
        return True
