"""Get guided, corrected chunks from `ragu serve` with openpi's own client.

The server runs the bundled Franka policy. The client imports nothing of ragu's, and its robot is a
stand-in with blank cameras that goes wherever it is sent.
"""

import re
import subprocess
import sys

import numpy as np
from openpi_client.websocket_client_policy import WebsocketClientPolicy

HOME = np.array([0.0, -0.45, 0.0, -2.55, 0.0, 2.1, 0.785, 1.0])
BLANK = np.zeros((64, 64, 3), np.uint8)
PLAYED = 3


def run(client, banana, words=""):
    """Returns the joints after a second and a half."""
    joints = HOME
    keys = {"reset": True, "objects": {"banana": banana, "bowl": [0.5, 0.0, 0.03]}}
    for number in range(5):
        request = {
            "prompt": "put the banana in the bowl",
            "observation/joint_position": joints[:7],
            "observation/gripper_position": joints[7:],
            "observation/external": BLANK,
            "observation/wrist": BLANK,
        }
        answer = client.infer(request | keys)
        if answer["reply"]:
            print(f"{words!r}: {answer['reply']['text']}")
        joints = answer["actions"][PLAYED - 1]
        keys = {"played": PLAYED, "feedback": "" if number else words}
    return joints


command = [sys.executable, "-m", "ragu_tools.cli", "serve", "bundled:franka", "--port=0"]
with subprocess.Popen(
    command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
) as server:
    try:
        address = next(
            found[0] for line in server.stdout if (found := re.search(r"ws://\S+", line))
        )
        client = WebsocketClientPolicy(address)
        left, right = [0.5, 0.25, 0.02], [0.5, -0.25, 0.02]
        print(f"waist, with the banana at +y: {run(client, left)[0]:.2f} rad")
        print(f"waist, with the banana at -y: {run(client, right)[0]:.2f} rad")
        print(f"waist, corrected: {run(client, right, 'left 5 cm')[0]:.2f} rad")
    finally:
        server.terminate()
