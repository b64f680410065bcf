"""From what students hand in to a program that can be run."""
