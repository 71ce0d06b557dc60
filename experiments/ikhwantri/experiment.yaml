title: Multi-task active learning for semantic roles (Ikhwantri et al. 2018)
dimensions: [system, start]
paired_by: []
baseline: {system: single}

settings:
  task: srl
  task.unit: examples
  model: highway_lstm
  embeddings: word2vec

bundles:
  system:
    crf: {model: crf}
    single: &ten_epochs {trainer.min_epochs: 10, trainer.max_epochs: 10}  # as many as the active systems have
    multitask: {<<: *ten_epochs, strategy: multitask, strategy.mixing: same}
    uncertain: &active
      strategy: active
      strategy.query: viterbi
      strategy.length_normalized: false
      strategy.retrain: false
      strategy.rounds: 9
      trainer.max_epochs: 1
    random: {<<: *active, strategy.query: random}
    ranking: &both_tasks
      <<: *active
      strategy.inner: multitask
      strategy.inner.mixing: same
      strategy.auxiliary_query: entropy
      strategy.combine: ranks
    random_task: {<<: *both_tasks, strategy.combine: random_task}

scales:
  smoke:
    note: Generated data and tiny networks. These figures mean nothing.
    settings:
      dataset: toy
      dataset.sentences: 12
      dataset.auxiliary.entities: {task: ner, column: entities}
      embeddings.dimension: 4
      embeddings.epochs: 1
      model.char_size: 4
      model.predicate_size: 4
      model.hidden_size: 4
      seed: [1, 2]
    grids:
      - {+system: &passive [crf, single, multitask], +start: 100, trainer.min_epochs: 1, trainer.max_epochs: 1}
      - +system: &querying [random, uncertain, random_task, ranking]
        +start: [50, 85]
        dataset.size: 8
        strategy.query_size: 2
        strategy.rounds: 1

  quick:
    run_seconds: 60
    note: >-
      Sentences of at most 15 tokens: about 2,850 predicates to train on and 720 to test on in each of five folds.
      Inputs of 32, 16 and 16 dimensions, and 64 hidden units. Each fold is run six times for single and multitask, and
      from 50% for random, uncertain and ranking; three times from 85% for the last two; and once for the others.
    settings:
      <<: &five_folds
        dataset: ewt
        dataset.roles: {ARG0: AGENT, ARG1: PATIENT, ARG2: BENEFACTOR, ARGM-GOL: BENEFACTOR, ARGM-LOC: LOCATION, ARGM-TMP: TIME}
        dataset.pronouns: true
        dataset.test_fold: ${seed}  # seed 6 has the first fold again
        trainer.batch_size: 24
        seed: [1, 2, 3, 4, 5]
      dataset.longest: 15
      embeddings.dimension: 32
      model.char_size: 16
      model.predicate_size: 16
      model.hidden_size: 64
    grids:
      - {+system: crf, +start: 100}
      - +system: [single, multitask]
        +start: 100
        seed: &thirty [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30]
      - &from_half {+system: random_task, +start: 50, dataset.size: 1425, strategy.query_size: 66}
      - {<<: *from_half, +system: [random, uncertain, ranking], seed: *thirty}
      - &from_most {+system: [random, random_task], +start: 85, dataset.size: 2420, strategy.query_size: 7}
      - {<<: *from_most, +system: [uncertain, ranking], seed: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]}

  paper:
    run_seconds: 600
    note: All sentences, about 7,000 predicates to train on in each of five folds, and the paper's network.
    settings:
      <<: *five_folds
      embeddings.dimension: 50
    grids:
      - {+system: *passive, +start: 100}
      - {+system: *querying, +start: 50, dataset.size: 3490, strategy.query_size: 163}
      - {+system: *querying, +start: 85, dataset.size: 5930, strategy.query_size: 16}

tables:
  - {title: "Table 2: F1, by the percentage labelled at the start", rows: system, columns: [start]}
  - {title: F1 less that of the single-task model on the same folds, quantity: f1, rows: system, columns: [start], minus: {system: single}}
  - {title: "Table 2: precision", quantity: precision, rows: system, columns: [start]}
  - {title: "Table 2: recall", quantity: recall, rows: system, columns: [start]}
  - title: "Table 3: F1 for each role"
    quantity: label f1
    rows: label
    columns: [system, start]
    where: &compared {system: [crf, single, multitask, ranking], start: [85, 100]}
  - {title: "Table 3: precision for each role", quantity: label precision, rows: label, columns: [system, start], where: *compared}
  - {title: "Table 3: recall for each role", quantity: label recall, rows: label, columns: [system, start], where: *compared}
  - title: Each kind of error's share of all errors
    rows: quantity
    quantities: [missed_errors, spurious_errors, boundary_errors, role_errors]
    columns: [system, start]
    where: *compared
  - {title: "Figure 3: tags confused by ranking from 85%, on dev in the first fold", shows: Confusions, where: {system: ranking, start: 85}}
