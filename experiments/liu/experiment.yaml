title: Semi-supervised learning with an auxiliary evaluation component (Liu et al. 2018)
dimensions: [corpus, main, system, errors, noise, extra]
paired_by: [corpus]
baseline: {main: fasttext, system: labelled}

settings:
  task: classification
  task.primary: accuracy
  dataset.size: ${labels}
  +yahoo: null  # the folder of your copy
  +main: fasttext
  +errors: none
  +noise: 0
  +extra: 0  # labels that active learning asks for, in multiples of the first ones

bundles:
  corpus:
    toy: {dataset: toy, +labels: 30}
    grocery: {dataset: grocery, +labels: 3000}
    banking77: {dataset: banking77, +labels: 770}
    clinc150: {dataset: clinc150, +labels: 1000, dataset.dev_size: 0}
    stack_overflow: {dataset: stack_overflow, +labels: 1000}
    ag_news: {dataset: ag_news, +labels: 400}
    yahoo: {needs: yahoo, dataset: yahoo, dataset.folder: "${yahoo}", +labels: 100000}
  main:
    fasttext: {model: fasttext, model.char_ngrams: 0, model.schedule.max_epochs: 8}
    tfidf: {model: tfidf}
  system:
    labelled: {}
    self_training: {strategy: self_training, strategy.rounds: "${rounds}"}
    co_training:
      strategy: co_training
      strategy.rounds: ${rounds}
      strategy.first: fasttext
      strategy.first.char_ngrams: 0
      strategy.first.schedule: ${model.schedule}
      strategy.second: fasttext
      strategy.second.word_ngrams: 0
      strategy.second.schedule: ${model.schedule}
    active_1x: &active {strategy: active, strategy.query: breaking_ties, strategy.query_size: "${labels}", strategy.rounds: "${extra}"}
    active_2x: *active
    active_4x: *active
    cross_fitted: &cross_fitted {strategy: main_eval, strategy.error_rate: 0.2, strategy.rounds: "${rounds}"}
    as_printed: &as_printed {<<: *cross_fitted, strategy.variant: paper, strategy.error_rate: 0.08}
    noisy_labels: {<<: &feedback {dataset.feedback_noise: "${noise}", dataset.feedback_errors: "${errors}"}, strategy: mixing}
    cross_fitted_feedback: {<<: [*feedback, *cross_fitted], strategy.error_rate: 0.08}
    as_printed_feedback: {<<: [*feedback, *as_printed]}
    all_gold: {dataset.size: null}

scales:
  smoke:
    note: Generated data and tiny networks. These figures mean nothing.
    settings:
      +corpus: toy
      +rounds: 1
      dataset.sentences: 160
      trainer.max_epochs: 1
      model.buckets: 1000
      seed: 1
    grids:
      - {+system: [labelled, self_training, co_training, cross_fitted, all_gold]}
      - {+system: as_printed, strategy.error_rate: 0.999}  # so that it accepts some labels
      - {+system: active_1x, +extra: 1}
      - {+system: active_2x, +extra: 2}
      - {+system: active_4x, +extra: 4}
      - {+system: [noisy_labels, cross_fitted_feedback, as_printed_feedback], +errors: uniform, +noise: 0.2}
      - {+system: as_printed_feedback, +errors: uniform, +noise: 0.5}
      - {+system: [noisy_labels, as_printed_feedback], +errors: confusable, +noise: 0.3}
      - {+main: tfidf, +system: [labelled, self_training]}
      - {+main: tfidf, +system: [noisy_labels, cross_fitted_feedback], +errors: uniform, +noise: 0.3, strategy.error_rate: 0.4}

  quick:
    run_seconds: 80
    note: >-
      The grocery products, 3,000 labelled and 39,880 not, in at most two rounds, but up to 20 for the algorithm as
      printed. That algorithm and the labels alone have 15 seeds, and its runs with feedback five. Self-training,
      co-training and its runs with confusable feedback have ten. The others have three, or one if no claim needs them.
    settings:
      +corpus: grocery
      +rounds: 2
      seed: [1, 2, 3]
    grids:
      - &tfidf {+main: tfidf, +system: [self_training, all_gold]}
      - &tfidf_labelled {+main: tfidf, +system: labelled, model.regularization: 0.001}
      - &tfidf_noisy {+main: tfidf, +system: noisy_labels, +errors: uniform, +noise: 0.3, model.regularization: 0.3}
      - &tfidf_feedback {+main: tfidf, +system: cross_fitted_feedback, +errors: uniform, +noise: 0.3, strategy.error_rate: 0.05}
      - {+system: labelled, seed: &fifteen [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]}
      - {+system: [self_training, co_training], seed: &ten [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]}
      - {+system: cross_fitted}
      - &noisy {+system: noisy_labels, +errors: uniform, +noise: 0.2, trainer.learning_rate: 0.01, trainer.max_epochs: 3}
      - &judged {+system: cross_fitted_feedback, +errors: uniform, +noise: 0.2, trainer.learning_rate: 0.015}
      - {<<: *noisy, +errors: confusable, +noise: 0.3}
      - {<<: *noisy, +noise: 0.5, seed: 1}
      - {+system: as_printed, +rounds: 20, seed: *fifteen}
      - &printed {+system: as_printed_feedback, +errors: uniform, +noise: [0.2, 0.5], +rounds: 20, seed: [1, 2, 3, 4, 5]}
      - {<<: *printed, +errors: confusable, +noise: 0.3, seed: *ten}
      - {+system: active_1x, +extra: 1, seed: 1}
      - {+system: active_4x, +extra: 4}
      - {+system: all_gold, trainer.learning_rate: 0.02, trainer.max_epochs: 3, seed: 1}

  paper:
    run_seconds: 300
    note: Every corpus, with up to 20 rounds. Yahoo! Answers needs yahoo=FOLDER.
    settings:
      +corpus: [yahoo, grocery, banking77, clinc150, stack_overflow, ag_news]
      +rounds: 20
      seed: [1, 2, 3, 4, 5]
    grids:
      - {<<: *tfidf, +corpus: grocery}
      - {<<: *tfidf_labelled, +corpus: grocery}
      - {<<: *tfidf_noisy, +corpus: grocery}
      - {<<: *tfidf_feedback, +corpus: grocery}
      - {+system: [labelled, self_training, co_training, cross_fitted, as_printed, all_gold]}
      - {+system: active_1x, +extra: 1}
      - {+system: active_2x, +extra: 2}
      - {+system: active_4x, +extra: 4}
      - {<<: *printed, +noise: &levels [0.1, 0.2, 0.3, 0.5, 0.8]}
      - {<<: *printed, +errors: confusable, +noise: 0.3}
      - {<<: *judged, +noise: *levels}
      - {<<: *judged, +errors: confusable, +noise: 0.3}
      - &stopped {<<: *noisy, +noise: *levels, model.stop_early: true, trainer.max_epochs: 20}
      - {<<: *stopped, +errors: confusable, +noise: 0.3}

tables:
  - &table_1
    title: "Table 1: accuracy, with feedback that is 20% wrong"
    rows: system
    columns: [corpus]
    where: {main: fasttext, noise: [0, 0.2], extra: [0, 1, 4]}
  - <<: *table_1
    title: "Table 1: change in errors, as a share of those with the labels alone"
    quantity: error change
    minus: &labelled {main: fasttext, system: labelled}
  - title: "Table 2: change in errors, with 30% of the feedback in a confusable class"
    quantity: error change
    rows: system
    columns: [corpus]
    where: {main: fasttext, system: [noisy_labels, co_training, as_printed_feedback, cross_fitted_feedback], errors: [none, confusable]}
    minus: *labelled
  - title: "Figure 1: accuracy of active learning, by further labels in multiples of the first"
    rows: extra
    columns: [corpus]
    where: {main: fasttext, system: [labelled, active_1x, active_2x, active_4x]}
    plot: linear
  - title: "Figure 2: accuracy by the share of wrong feedback"
    rows: noise
    columns: [corpus, system]
    where: {main: fasttext, system: [as_printed_feedback, cross_fitted_feedback, noisy_labels], errors: uniform}
    plot: linear
  - title: Accuracy with tfidf as Main, and feedback that is 30% wrong
    rows: system
    columns: [corpus]
    where: {main: tfidf}
  - &accepted
    title: Error of the accepted labels in the last round, for the runs of Table 1 and of tfidf
    quantity: error of accepted labels
    rows: system
    columns: [corpus, main]
    where: {noise: [0, 0.2, 0.3], errors: [none, uniform]}
  - {<<: *accepted, title: Share of the pool accepted in that round, quantity: share of pool accepted}
