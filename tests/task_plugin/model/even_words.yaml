# Learns from the first word and every second one after it
_target_: notes.WordVotes
start: 0
