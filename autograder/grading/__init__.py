"""From submissions to result records."""
