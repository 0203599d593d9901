title: Each addition taken away, under a moved camera and 1.5 cm of waypoint error
tasks: [franka/banana-in-bowl, franka/shelf-to-plate, franka/open-drawer, franka/close-microwave, franka/wipe-table]
shifts: [camera]
methods: [ragu]
episodes: 40
settings: {perception.detector: simulated, sim.added_error_m: 0.015}
variants:
  everything: {}
  smallest distance: {guidance.select: distance}
  plain gradient: {guidance.step: gradient, guidance.weight: 30}
  no handover: {guidance.handover_m: 0}
  no patience: {guidance.patience_s: 0}
  no anchor: {guidance.anchor: false}
  no tube: {guidance.tube_m: 0}
  fresh candidates: {guidance.keep_candidate: false}
  no heading: {guidance.align_grasp: false}
  no gripper rule: {guidance.gripper_radius_m: 0}
  no smoothing: {perception.path_smoothing: 0}
