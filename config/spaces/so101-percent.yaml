# The same without `use_degrees`. Each joint runs from -100 to 100 over its calibrated range, which
# is taken to be its range in the URDF.
version: 1
extends: so101
state: {units: percent}
action: {units: percent}
