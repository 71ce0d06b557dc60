# Bounds are in F1. The seeds take the five folds in turn. Repeats of a fold share its test set, so the intervals
# cover the test sets as well as the seeds, which the paper's t-test does not.
# Queries are compared from the 50% start, where they choose 29% of the labels; from 85% they choose under 3%.
# Two points is the margin for "matches": about what a t-test over five folds of this size can resolve.
claims:
  - name: The entity task helps
    source: Section 5
    paper: 0.0037
    runs: {system: multitask}
    against: {system: single}
    above: 0
  - name: Multi-task active learning beats single-task active learning
    source: Abstract, Section 5
    paper: 0.0024
    runs: {system: ranking, start: 85}
    against: {system: uncertain, start: 85}
    above: 0
  - name: Multi-task active learning beats multi-task learning on all labels
    source: Abstract
    paper: 0.0134
    runs: {system: ranking, start: 85}
    against: {system: multitask}
    above: 0
  - name: Active learning matches full training with 71% of the sentences
    source: Sections 5 and 6
    paper: -0.002
    runs: {system: [uncertain, ranking], start: 50}
    against: {system: [single, multitask]}
    above: -0.02
  - name: Active learning matches full training with 87% of the sentences
    source: Section 5
    paper: 0.014
    runs: {system: [uncertain, ranking], start: 85}
    against: {system: [single, multitask]}
    above: -0.02
  # The paper's Table 2 has figures for the last two, but its text claims nothing about them.
  - name: Uncertainty beats random
    paper: 0.0057
    runs: {system: uncertain, start: 50}
    against: {system: random, start: 50}
    above: 0
  - name: Rank combination beats random task
    paper: 0.0107
    runs: {system: ranking, start: 50}
    against: {system: random_task, start: 50}
    above: 0
