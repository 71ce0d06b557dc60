# Bounds are in F1. Each seed tests on another fifth of the corpus, so paired_t is the paper's five-fold t-test.
# Queries are compared from the 50% start, where they choose 29% of the labels; from 85% they choose under 3%.
# Two points is the margin for "matches": about what a t-test over five folds of this size can resolve.
claims:
  - name: The entity task helps
    runs: {system: multitask}
    against: {system: single}
    above: 0
    test: paired_t
  - name: Uncertainty beats random
    runs: {system: uncertain, start: 50}
    against: {system: random, start: 50}
    above: 0
    test: paired_t
  - name: Rank combination beats random task
    runs: {system: ranking, start: 50}
    against: {system: random_task, start: 50}
    above: 0
    test: paired_t
  - name: Active learning matches full training with 71% of the sentences
    runs: {system: [uncertain, ranking], start: 50}
    against: {system: [single, multitask]}
    above: -0.02
    test: paired_t
  - name: Active learning matches full training with 87% of the sentences
    runs: {system: [uncertain, ranking], start: 85}
    against: {system: [single, multitask]}
    above: -0.02
    test: paired_t
