title: Single-arm demos guide the GR-1 and ALOHA
note: >-
  The demos are a Sawyer's. The tasks are ours, not the paper's, the policies are tiny, and the
  detector is simulated. The baselines' settings are their best in the suite two-arms-tuning.
tasks: [gr1/plate-to-bowl, gr1/can-to-plate]
shifts: [camera]
episodes: 50
tables:
  - title: GR-1, with one camera
    shifts: [camera, none]
  - title: GR-1, with wrist cameras too
    shifts: [camera, none]
    settings: {policy.checkpoint: "bundled:gr1-wrist-cameras", guidance.handover_m: 0.13}
  - title: ALOHA
    tasks: [aloha/cube-to-bowl]
    shifts: [camera, none]
  - title: Replay
    tasks: [gr1/plate-to-bowl, gr1/can-to-plate, aloha/cube-to-bowl]
    methods: [replay]
  - title: GR-1, with one camera, steering baselines
    methods: [ragu-paper, attract]
    episodes: 25
    settings: {guidance.hold_other_arms: true, guidance.weight: 1000}
  - title: ALOHA, the paper's formula
    tasks: [aloha/cube-to-bowl]
    methods: [ragu-paper]
    settings: {guidance.hold_other_arms: true, guidance.weight: 1000, guidance.speed_m_s: 0.2}
  - title: ALOHA, attraction
    tasks: [aloha/cube-to-bowl]
    methods: [attract]
    settings: {guidance.hold_other_arms: true, guidance.weight: 300, guidance.speed_m_s: 0.2}
  - title: GR-1, with wrist cameras, and 3 cm of waypoint error
    methods: [ragu, replay]
    episodes: 25
    settings:
      policy.checkpoint: "bundled:gr1-wrist-cameras"
      guidance.handover_m: 0.13
      sim.added_error_m: 0.03
