# Bounds are in accuracy. Where a claim names no kind of feedback, it is Table 1's: 20% wrong, uniformly.
claims:
  - name: Main/Eval beats self-training
    runs: {main: fasttext, system: main_eval}
    against: {main: fasttext, system: self_training}
    above: 0
  - name: Main/Eval beats co-training
    runs: {main: fasttext, system: main_eval}
    against: {main: fasttext, system: co_training}
    above: 0
  - name: Feedback adds to Main/Eval
    runs: &with_feedback {main: fasttext, system: main_eval_feedback, noise: 0.2}
    against: {main: fasttext, system: main_eval}
    above: 0
  - name: Feedback that is half wrong still adds
    runs: {main: fasttext, system: main_eval_feedback, noise: 0.5}
    against: {main: fasttext, system: main_eval}
    above: 0
  - name: Main/Eval beats training on the feedback
    runs: *with_feedback
    against: {main: fasttext, system: noisy_labels, noise: 0.2}
    above: 0
  - name: It also does so when classes are confused
    runs: {main: fasttext, system: main_eval_feedback, errors: confusable}
    against: {main: fasttext, system: noisy_labels, errors: confusable}
    above: 0
  - name: It also does so with tfidf as Main
    runs: {main: tfidf, system: main_eval_feedback}
    against: {main: tfidf, system: noisy_labels}
    above: 0
  - name: Cross-fitting beats the algorithm as printed
    runs: *with_feedback
    against: {main: fasttext, system: as_printed_feedback}
    above: 0
  - name: Self-training helps tfidf
    runs: {main: tfidf, system: self_training}
    against: {main: tfidf, system: labelled}
    above: 0
  - name: Asked for 5% errors, Eval accepts under 8%
    runs: {main: tfidf, system: main_eval_feedback}
    quantity: error of accepted labels
    below: 0.08
