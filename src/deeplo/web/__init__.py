"""The labelling page: its server, and in `static/` the page itself."""
