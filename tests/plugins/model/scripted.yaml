# Does as it is told
_target_: toy_learners.Scripted
raises_on: []
dies_on: []
stops_early: false
steps: 0
