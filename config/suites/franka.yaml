title: Five Franka tasks, one policy
note: The tasks are ours, not the paper's, and the policy is tiny.
tasks: [franka/banana-in-bowl, franka/shelf-to-plate, franka/open-drawer, franka/close-microwave, franka/wipe-table]
episodes: 100
tables:
  - title: Unshifted, and with the camera moved
    shifts: [camera, none]
    methods: [base, ragu]
  - title: Waypoint error
    shifts: [camera]
    methods: [ragu, ragu-paper, attract]
    settings: {perception.detector: simulated}
    grid: {perception.added_error_m: [0.015, 0.03]}
  - title: Waypoint error, with no policy
    shifts: [camera]
    methods: [replay]
    settings: {perception.detector: simulated}
    grid: {perception.added_error_m: [0.015, 0.03]}
    episodes: 50
  - title: The baselines, with only the detector's own error
    shifts: [camera]
    methods: [ragu-paper, attract, replay]
    settings: {perception.detector: simulated}
    episodes: 20
  - title: Waypoint error on top of DETR's
    tasks: [franka/banana-in-bowl]
    shifts: [camera]
    methods: [ragu, replay]
    grid: {perception.added_error_m: [0.0, 0.015, 0.03]}
    episodes: 54
  - title: The milder shifts
    shifts: [layout, object, background, wording]
    methods: [base, ragu]
    settings: {perception.detector: simulated}
    episodes: 20
