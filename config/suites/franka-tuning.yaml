title: Tuning every guided method, on seeds that no result uses
tasks: [franka/banana-in-bowl, franka/shelf-to-plate, franka/open-drawer, franka/close-microwave, franka/wipe-table]
shifts: [camera]
seed: 500000
episodes: 10
settings: {perception.detector: simulated, sim.added_error_m: 0.015}
tables:
  - title: ragu-paper
    methods: [ragu-paper]
    grid: {guidance.weight: [30, 60, 100], guidance.speed_m_s: [0.15, 0.25]}
  - title: ragu-paper, at weights that one task ruled out
    tasks: [franka/banana-in-bowl]
    methods: [ragu-paper]
    grid: {guidance.weight: [3, 10, 300], guidance.speed_m_s: [0.15, 0.25]}
  - title: attract
    methods: [attract]
    grid: {guidance.weight: [30, 60, 100], guidance.tube_m: [0, 0.06]}
  - title: attract, at weights that one task ruled out
    tasks: [franka/banana-in-bowl]
    methods: [attract]
    grid: {guidance.weight: [1, 3, 10], guidance.tube_m: [0, 0.06]}
  - title: replay
    methods: [replay]
    grid: {guidance.speed_m_s: [0.1, 0.15, 0.2, 0.25, 0.3], perception.path_clearance_m: [0.06, 0.1]}
  - title: ragu
    methods: [ragu]
    grid: {guidance.handover_m: [0.11, 0.15, 0.19]}
    variants:
      tube 0, 0.2 m/s: {guidance.tube_m: 0.0, guidance.speed_m_s: 0.2}
      tube 0, 0.16 m/s: {guidance.tube_m: 0.0, guidance.speed_m_s: 0.16}
      tube 1 cm, 0.2 m/s: {guidance.tube_m: 0.01, guidance.speed_m_s: 0.2}
