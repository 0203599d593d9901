title: Five Franka tasks, one policy
note: The tasks are ours, not the paper's, and the policy is tiny.
tasks: [franka/banana-in-bowl, franka/shelf-to-plate, franka/open-drawer, franka/close-microwave, franka/wipe-table]
episodes: 100
tables:
  - title: Unshifted, and with the camera moved
    shifts: [camera, none]
    methods: [base, ragu]
  - title: Waypoint error, against the strongest baseline
    shifts: [camera]
    methods: [ragu, replay]
    grid: {perception.added_error_m: [0.0, 0.015, 0.03]}
  - title: Waypoint error, against the steering baselines
    shifts: [camera]
    methods: [attract, ragu-paper]
    grid: {perception.added_error_m: [0.0, 0.015, 0.03]}
    episodes: 30
  - title: The milder shifts
    shifts: [layout, object, background, wording]
    methods: [base, ragu]
    episodes: 20
