"""`ragu-node`, on a computer whose date jumps an hour: on at SIGUSR1, and back at SIGUSR2."""

import signal
import sys

from ragu_nodes.node import RaguNode
from ragu_tools import node_main

HOUR_NS, offsets, now_ns = 3600 * 10**9, [], RaguNode.now_ns
signal.signal(signal.SIGUSR1, lambda *_: offsets.append(HOUR_NS))
signal.signal(signal.SIGUSR2, lambda *_: offsets.append(-HOUR_NS))
RaguNode.now_ns = lambda node: now_ns(node) + sum(offsets)
sys.exit(node_main.main())
