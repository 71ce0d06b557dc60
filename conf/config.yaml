defaults:
  - _self_
  - trainer: default
  - dataset: files
  - embeddings: none
  - model: null
  - strategy: supervised
  - task: null

# Each task names its default.
model: null

seed: 1  # drives the draw of examples and the initial weights
out: outputs  # the run store
dry_run: false  # list the runs and missing data, and train nothing
save_model: null  # by default, kept for a single run and not in a sweep
workers: null  # runs at a time; by default, one for each core
record: false  # with experiment=, rewrite the results on its page
reuse: same_code  # or any: also accept finished runs that other code made
