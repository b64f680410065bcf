"""From result records to what people and other programs read."""
