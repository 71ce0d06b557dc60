"""What the page of a paper's reproduction shows: its tables, its open claims and its running time."""
