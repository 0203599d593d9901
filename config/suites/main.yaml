title: RAGu in simulation
note: The tasks are ours, not the paper's, and the policies are tiny.
include: [franka, franka-ablations, franka-routes, two-arms]
