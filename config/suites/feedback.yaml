title: ORPA on ALOHA
note: Each scene has one hidden fault, and a simulated operator says what they see.
tasks: [aloha/transfer-cube, aloha/insertion]
shifts: [offset]
methods: [base, ik-rule, orpa]
episodes: 100
