title: Scenes where the route matters
tasks: [franka/wall, franka/shelf-edge, franka/clutter]
methods: [ragu]
tables:
  - title: 100 demos
    episodes: 100
  - title: One demo, drawn ten times
    settings: {retrieval.pool_size: 1}
    grid: {retrieval.pool_draw: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]}
    episodes: 10
  - title: Pools in between
    grid: {retrieval.pool_size: [10, 30, 50]}
    episodes: 30
  - title: 100 demos, chosen otherwise
    episodes: 30
    variants:
      no obstacle check: {perception.check_obstacles: false}
      no reach check: {perception.check_reach: false}
      smallest distance: {guidance.select: distance}
  - title: The policy alone
    methods: [base]
    episodes: 30
