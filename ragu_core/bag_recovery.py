"""Reading an MCAP file whose writer was killed, and which so has no index."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from mcap.records import Channel, Header, McapRecord, Message, Schema
from mcap.stream_reader import StreamReader
from mcap.writer import MCAP0_MAGIC, CompressionType, Writer


def is_unfinished(file: Path) -> bool:
    """Whether an .mcap file begins as it should, as far as it goes, but lacks its ending."""
    if file.suffix != ".mcap" or not file.is_file():
        return False
    with file.open("rb") as opened:
        if not MCAP0_MAGIC.startswith(opened.read(len(MCAP0_MAGIC))):
            return False
        if file.stat().st_size <= len(MCAP0_MAGIC):
            return True
        opened.seek(-len(MCAP0_MAGIC), os.SEEK_END)
        return opened.read() != MCAP0_MAGIC


def recover(unfinished: Path, copy: Path) -> int:
    """Write the messages before the cut as a whole MCAP file, and return how many there are."""
    schemas, channels, count = {0: 0}, {}, 0
    with unfinished.open("rb") as source, copy.open("wb") as target:
        writer = Writer(target, compression=CompressionType.LZ4)
        for record in _whole_records(source):
            if isinstance(record, Header):
                writer.start(record.profile, record.library)
            elif isinstance(record, Schema) and record.id not in schemas:
                schemas[record.id] = writer.register_schema(
                    record.name, record.encoding, record.data
                )
            elif isinstance(record, Channel) and record.id not in channels:
                schema = schemas[record.schema_id]
                channels[record.id] = writer.register_channel(
                    record.topic, record.message_encoding, schema, record.metadata
                )
            elif isinstance(record, Message):
                channel = channels[record.channel_id]
                writer.add_message(channel, record.log_time, record.data, record.publish_time)
                count += 1
        writer.finish()
    return count


def _whole_records(source: BinaryIO) -> Iterator[McapRecord]:
    # Which error a cut gives depends on the field or the compressed block that it falls in.
    with suppress(Exception):
        yield from StreamReader(source, validate_crcs=True).records
