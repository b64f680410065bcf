"""The protocol between the grader process and a worker: typed messages, codecs and proxies."""
