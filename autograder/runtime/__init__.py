"""The untrusted side: loads a student's program and answers requests."""
