"""The front ends that a student runs inside the handout."""
