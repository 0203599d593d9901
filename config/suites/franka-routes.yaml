title: Scenes where the route matters
tasks: [franka/wall, franka/shelf-edge, franka/clutter]
methods: [ragu]
episodes: 50
tables:
  - title: 100 demos
  - title: One demo, drawn ten times
    settings: {retrieval.pool_size: 1}
    grid: {retrieval.pool_draw: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]}
  - title: Pools in between
    grid: {retrieval.pool_size: [10, 30, 50]}
  - title: 100 demos, chosen otherwise
    variants:
      no obstacle check: {perception.check_obstacles: false}
      no reach check: {perception.check_reach: false}
      smallest distance: {guidance.select: distance}
  - title: The policy alone
    methods: [base]
