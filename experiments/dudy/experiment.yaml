title: Language models for icon-based communication (Dudy and Bedrick 2018)
dimensions: [corpus, sequences, system]
paired_by: [corpus]
baseline: {sequences: mixed, system: ngram}

settings:
  task: language_modelling
  dataset.icons: bliss
  dataset.icon_sequences: ${sequences}
  dataset.folds: 5
  dataset.near_duplicates: false  # the recorded folds keep only exact copies together
  seed: 1
  +glove: null  # a file of GloVe vectors, in place of the download

bundles:
  corpus:
    everyday: {dataset: everyday, dataset.size: "${sentences}"}
    aac_sms: {dataset: aac_sms}
    held_out: {dataset: everyday, dataset.folds: null, dataset.size: "${sentences}"}
  system:
    frequency: {model: ngram, model.order: 1}
    ngram: {model: ngram}
    learnt: {model: lstm, model.layers: 2, model.embedding_size: 50}
    glove:
      <<: &fixed {model: icon_lstm, model.unseen_weight: 0}
      needs: glove
      embeddings: file
      embeddings.path: ${glove}
      otherwise: {<<: *fixed, embeddings: glove, embeddings.dimension: 50}
    encoder:
      <<: *fixed
      embeddings: encoder
      embeddings.encoder: sentence-transformers/all-MiniLM-L6-v2
      embeddings.dimension: 128
    glove_open:
      model: icon_lstm
      needs: glove
      embeddings: file
      embeddings.path: ${glove}
      otherwise: {model: icon_lstm, embeddings: glove, embeddings.dimension: 50}

scales:
  smoke:
    note: Generated text and icons, and vectors learnt from them. These figures mean nothing.
    settings:
      +sentences: null
      +sequences: mixed
      +corpus: [everyday, aac_sms]
      trainer.max_epochs: 1
      model.hidden_size: 4
    grids:
      - &toy {dataset: toy, dataset.sentences: 24, dataset.icons: toy, dataset.folds: null, +system: [frequency, ngram]}
      - {<<: *toy, +corpus: everyday, +system: learnt}
      - &vectors {<<: *toy, +system: [glove, encoder], embeddings: svd, embeddings.dimension: 4}
      - {<<: *vectors, +sequences: pure, +system: glove}
      - {<<: *vectors, +corpus: held_out, +system: glove_open}

  quick:
    run_seconds: 250
    note: >-
      The first 20,000 everyday sentences. The networks have 64 units and no dropout, and get 3 epochs on those and 4 on
      AAC + SMS. The runs with held-out icons learn from 10,000 sentences, five times, with other icons each time.
    settings:
      +sentences: 20000
      +sequences: mixed
      model.hidden_size: 64
      model.dropout: 0
      trainer.batch_size: 32
      trainer.learning_rate: 0.01
    grids:
      - &small {+corpus: aac_sms, +system: [frequency, ngram, learnt, glove, encoder], trainer.max_epochs: 4}
      - {<<: *small, +sequences: pure, +system: &pure [ngram, glove, encoder]}
      - &large {<<: *small, +corpus: everyday, dataset.sample: first, trainer.max_epochs: 3}
      - {<<: *large, +sequences: pure, +system: *pure}
      # Most of the noise is in which icons are held out, so each seed has others.
      - &open {+corpus: held_out, +system: glove_open, +sentences: 10000, trainer.max_epochs: 3, dataset.hold_out_every: 20}
      - {<<: *open, dataset.hold_out_every: 19, seed: 2}
      - {<<: *open, dataset.hold_out_every: 21, seed: 3}
      - {<<: *open, dataset.hold_out_every: 22, seed: 4}
      - {<<: *open, dataset.hold_out_every: 23, seed: 5}

  paper:
    run_seconds: 2500
    note: All sentences, and networks of 200 units that train until they stop gaining.
    settings:
      +sentences: null
      +sequences: [mixed, pure]
      +system: [frequency, ngram, learnt, glove, encoder, glove_open]
      model.hidden_size: 200
      model.dropout: 0.2
      trainer.batch_size: 32
      trainer.learning_rate: 0.003
    grids:
      - {+corpus: [everyday, aac_sms]}
      - &held_out {+corpus: held_out, +sequences: mixed, +system: [ngram, glove, glove_open], dataset.hold_out_every: 20}
      - {<<: *held_out, dataset.hold_out_every: 19, seed: 2}
      - {<<: *held_out, dataset.hold_out_every: 21, seed: 3}
      - {<<: *held_out, dataset.hold_out_every: 22, seed: 4}
      - {<<: *held_out, dataset.hold_out_every: 23, seed: 5}

tables:
  - &table
    title: "Table 1: everyday text, mixed sequences"
    rows: quantity
    quantities: [mean_reciprocal_rank, accuracy_at_1, accuracy_at_10]
    columns: [system]
    where: {corpus: everyday, sequences: mixed}
  - {<<: *table, title: "Table 2: everyday text, pure sequences", where: {corpus: everyday, sequences: pure}}
  - {<<: *table, title: "Table 3: AAC + SMS, mixed sequences", where: {corpus: aac_sms, sequences: mixed}}
  - {<<: *table, title: "Table 4: AAC + SMS, pure sequences", where: {corpus: aac_sms, sequences: pure}}
  - <<: *table
    title: Texts with icons that were held out of training
    quantities: [unseen_rate, unseen_accuracy_at_10, accuracy_at_10]
    where: {corpus: held_out}
  - {title: Coverage of the everyday text, shows: Icon coverage, where: {corpus: everyday}}
  - {title: Coverage of AAC + SMS, shows: Icon coverage, where: {corpus: aac_sms}}
