# Bounds are in accuracy. Where a claim names no kind of feedback, it is Table 1's: 20% wrong, uniformly.
claims:
  - name: Algorithm 1 beats the labels alone
    source: Table 1
    paper: 0.0459
    runs: &printed {main: fasttext, system: as_printed}
    against: {main: fasttext, system: labelled}
    above: 0
  - name: Algorithm 1 beats co-training, the stronger semi-supervised baseline
    source: Table 1
    paper: 0.0145
    runs: *printed
    against: {main: fasttext, system: co_training}
    above: 0
  - name: It comes within a point of active learning with five times the labels
    source: Section 5.1.2
    paper: 0.0001
    runs: *printed
    against: {main: fasttext, system: active_4x}
    above: -0.01
  - name: Under 8% of the labels that it accepts are wrong
    source: Section 5.1.2
    runs: *printed
    quantity: error of accepted labels
    below: 0.08
  - name: Feedback adds to Algorithm 1, whether a fifth or half of it is wrong  # the paper has one figure for both
    source: Table 1, Section 5.1.2
    paper: 0.0084
    runs: {main: fasttext, system: as_printed_feedback, noise: [0.2, 0.5]}
    against: *printed
    above: 0
  - name: With feedback, Algorithm 1 beats training on the feedback
    source: Table 1
    paper: 0.1353
    runs: &printed_feedback {main: fasttext, system: as_printed_feedback, noise: 0.2}
    against: &on_feedback {main: fasttext, system: noisy_labels, noise: 0.2}
    above: 0
  - name: With feedback, our cross-fitted variant beats Algorithm 1
    runs: &ours {main: fasttext, system: cross_fitted_feedback, noise: 0.2}
    against: *printed_feedback
    above: 0
  - name: Our variant beats training on the feedback
    runs: *ours
    against: *on_feedback
    above: 0
  - name: Without feedback, our variant beats self-training
    runs: {main: fasttext, system: cross_fitted}
    against: {main: fasttext, system: self_training}
    above: 0
  - name: Self-training helps tfidf
    runs: {main: tfidf, system: self_training}
    against: {main: tfidf, system: labelled}
    above: 0
  - name: Asked for 5% errors, our variant accepts under 8%
    runs: {main: tfidf, system: cross_fitted_feedback}
    quantity: error of accepted labels
    below: 0.08
