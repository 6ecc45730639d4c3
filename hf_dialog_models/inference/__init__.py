"""The labeller, and the ways to it: pipelines, files and frames, live turns, the server."""
