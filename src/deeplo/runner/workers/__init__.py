"""The processes that carry out runs, on this machine or on a cluster."""
