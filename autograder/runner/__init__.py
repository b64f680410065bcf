"""Collecting checks with pytest, generating their cases, and running and shrinking them."""
