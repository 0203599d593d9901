"""Put a guided policy inside a Gymnasium environment. Its actions are then an operator's words."""

from own_loop import make_env, velocity

from ragu_core.policies.own_policy import VelocityPolicy
from ragu_runtime import Runtime
from ragu_runtime.gym import GuidedEnv

env = GuidedEnv(
    make_env(),
    Runtime(VelocityPolicy(velocity, "metaworld", rows=32)),
    "put the puck on the goal",
    locate=lambda observation: {"puck": observation[4:7], "goal": observation[-3:]},
)
env.reset()
words = {20: "stop", 40: "resume"}
for step in range(500):
    _, _, _, _, info = env.step(words.get(step, ""))
    if info["ragu"]["reply"]:
        print(f"step {step}: {info['ragu']['reply']}")
    if info["success"]:
        break
print("success:", bool(info["success"]))
