"""`python -m ragu_tools.settings_page > docs/settings.md`: the reference page for the settings."""

import json
from typing import get_args

from pydantic.fields import FieldInfo

from ragu_core.settings import declarations

_OPENING = """\
# Settings

<!-- Generated from ragu_core/settings/ by `python -m ragu_tools.settings_page`. -->

Each layer overrides the one before: the defaults below, the scene's file in `config/scenes`, the
method's file in `config/methods`, your own file, and single settings.

| | `ragu up`, `ragu eval` | `ros2 launch` |
|---|---|---|
| Your own file | `--config my.yaml` | `config:=my.yaml` |
| One setting | `--set guidance.tube_m=0.03` | `guidance.tube_m:=0.03` |

A file nests the names (`guidance:`, then `tube_m: 0.03` indented) or writes them with dots. It may
be 100 kB at most, with no YAML aliases and no key twice. An unknown name is an error that suggests
the nearest. Every node shows all settings as read-only ROS parameters.

A setting that is shown as `a,b,...` also takes a YAML list or a ROS array, and one shown as
`key=camera,...` a map. A later layer replaces the whole list or map.

```yaml
perception:
  cameras: [front, side]
policy:
  cameras: {base_0_rgb: front, right_wrist_0_rgb: none}
control:
  workspace_m: [[0.2, -0.4, 0.0], [0.7, 0.4, 0.6]]
```

| Setting | Default | Range | Meaning |
|---|---|---|---|
"""


def page() -> str:
    return _OPENING + "".join(
        f"| `{name}` | `{json.dumps(field.default)}` | {_range(field)} | {field.description} |\n"
        for name, field in declarations()
    )


def _range(field: FieldInfo) -> str:
    bounds = [
        getattr(rule, end) for rule in field.metadata for end in ("ge", "le") if hasattr(rule, end)
    ]
    return " to ".join(f"{bound:g}" for bound in bounds) or ", ".join(get_args(field.annotation))


if __name__ == "__main__":
    print(page(), end="")
