"""What a policy's numbers mean, and converting between them and joint vectors."""
