"""What an author runs: start, audit and build an assignment."""
