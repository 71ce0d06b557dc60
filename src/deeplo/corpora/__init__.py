"""The named corpora, and the pins that say which public files each is made from."""
