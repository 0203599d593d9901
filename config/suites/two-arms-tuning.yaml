title: Tuning on the GR-1 and ALOHA
seed: 500000
shifts: [camera]
episodes: 12
tasks: [gr1/plate-to-bowl, aloha/cube-to-bowl]
settings: {guidance.speed_m_s: 0.2}
tables:
  - title: The paper's formula
    methods: [ragu-paper]
    grid: {guidance.weight: [30, 100, 300, 1000]}
  - title: Attraction
    methods: [attract]
    grid: {guidance.weight: [10, 30, 100, 300, 1000]}
  - title: Both, with the other arm held still
    methods: [ragu-paper, attract]
    settings: {guidance.hold_other_arms: true}
    grid: {guidance.weight: [300, 1000]}
  - title: Ours, and replay
    methods: [ragu, replay]
    grid: {guidance.speed_m_s: [0.12, 0.2]}
  - title: Ours, with and without the handover
    tasks: [gr1/can-to-plate, aloha/cube-to-bowl]
    methods: [ragu]
    episodes: 16
    variants:
      handover: {guidance.handover_m: 0.13}
      none: {guidance.handover_m: 0}
      slow: {guidance.handover_m: 0.13, guidance.speed_m_s: 0.12}
