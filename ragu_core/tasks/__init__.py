"""What a task is: its steps, the skills that do them, and the plan that they make."""
