"""One registry entry for each value type. `base.py` defines an entry, and `registry.py` lists them."""
