# Learns from the second word and every second one after it
_target_: notes.WordVotes
start: 1
