# How a sweep's workers are started. Keys under hydra. and hydra/ go here, and never affect a run's result.
defaults:
  - _self_
  - override hydra/launcher: joblib
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

hydra:
  output_subdir: null
  sweep:
    dir: ${oc.env:DEEPLO_SHARED_DIR}
  job:
    name: deeplo
    chdir: false
