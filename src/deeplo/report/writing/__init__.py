"""The parts of a report that are in words: names, advice, and text and tables for a paper."""
