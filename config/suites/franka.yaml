title: Five Franka tasks, one policy
note: The tasks are ours, not the paper's, and the policy is tiny.
tasks: [franka/banana-in-bowl, franka/shelf-to-plate, franka/open-drawer, franka/close-microwave, franka/wipe-table]
episodes: 100
settings: {perception.detector: simulated}
tables:
  - title: Unshifted, and with the camera moved
    shifts: [camera, none]
    methods: [base, ragu]
  - title: Baselines and waypoint error
    shifts: [camera]
    methods: [ragu, ragu-paper, attract, replay]
    grid: {sim.added_error_m: [0.0, 0.015, 0.03]}
  - title: The milder shifts
    shifts: [layout, object, background, wording]
    methods: [base, ragu]
    episodes: 40
  - title: With the real detector
    tasks: [franka/banana-in-bowl]
    shifts: [camera, none]
    methods: [base, ragu]
    settings: {perception.detector: facebook/detr-resnet-50}
  - title: Waypoint error on top of the real detector's
    tasks: [franka/banana-in-bowl]
    shifts: [camera]
    methods: [ragu, replay]
    settings: {perception.detector: facebook/detr-resnet-50}
    grid: {sim.added_error_m: [0.0, 0.015, 0.03]}
    episodes: 54
