"""Readers for the notebook formats. Each module has `accepts_path` and `read_assignment`; `lookup` lists them."""
