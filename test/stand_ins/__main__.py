import importlib
import signal
import sys

import rclpy

from ragu_nodes import environment

environment.prepare()
rclpy.init()
signal.signal(signal.SIGTERM, signal.SIG_DFL)
name, *options = sys.argv[1:]
rclpy.spin(getattr(importlib.import_module(f"stand_ins.{name}"), name.title())(*options))
