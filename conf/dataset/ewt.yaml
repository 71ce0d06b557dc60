# English web text, with entities as an auxiliary target
defaults:
  - files

_target_: deeplo.corpora.tagging.ewt.Ewt
roles: null  # keep only these, under new names: {ARG0: AGENT, ARG1: PATIENT}
longest: null  # leave out sentences of more tokens
test_fold: null  # test on that fifth of all but dev; 6 is the first again
pronouns: ${default:}  # true counts personal pronouns, here and there among the entities
