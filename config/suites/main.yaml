title: RAGu in simulation
note: The tasks are ours, not the paper's, and the policies are tiny.
episodes: 100
tables:
  - title: Franka
    tasks: [franka/banana-in-bowl]
    shifts: [none, camera]
    methods: [base, ragu, ragu-paper]
