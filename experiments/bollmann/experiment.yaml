title: "Multi-task learning for historical text normalization: size matters (Bollmann et al. 2018)"
dimensions: [corpus, amount, system, partner]
paired_by: [corpus, amount]
distinct: [corpus, partner]
baseline: {system: single}

settings:
  task: normalization
  dataset: historical
  dataset.language: ${corpus}
  dataset.sample: first
  +icamet: null  # the folder of your copy

bundles:
  corpus:
    english: {needs: icamet, dataset: icamet, dataset.folder: "${icamet}"}
    early_modern: {dataset: english_spelling}
    "*": {}
  amount:
    sparse: {dataset.size: 5000}
    full: {}
  system:
    lookup: {model: lookup}
    rewrite: {model: rewrite}
    single: {model: seq2seq}
    multitask: {model: seq2seq, strategy: multitask, strategy.mixing: equal}
  partner:
    english:
      needs: icamet
      dataset.auxiliary.partner.dataset: {_target_: deeplo.corpora.normalization.icamet.Icamet, folder: "${icamet}"}
    tweets: &english
      dataset.auxiliary.partner.dataset: {_target_: deeplo.corpora.normalization.english_spelling.EnglishSpelling, variety: "${partner}"}
    learners: *english
    "*":
      dataset.auxiliary.partner.dataset:
        _target_: deeplo.corpora.normalization.historical.Historical
        language: ${partner}
        dev_size: ${partner_dev_size}

scales:
  smoke:
    note: Generated data and tiny networks. These figures mean nothing.
    settings:
      dataset: toy
      dataset.sentences: 12
      +corpus: hungarian
      +amount: [sparse, full]
      model.hidden_size: 4
      model.beam: 1
      trainer.max_epochs: 1
      seed: [1, 2]
    grids:
      - +system: &alone [lookup, rewrite, single]
      - +system: multitask
        +partner: swedish
        dataset.auxiliary.partner.dataset: {_target_: deeplo.corpora.generated.toy.Toy, language: "${partner}", sentences: 8}

  quick:
    run_seconds: 150
    note: >-
      Three sparse targets with two partners each and five seeds; the smallest of the large targets with one partner and
      two seeds, for three epochs; and the English stand-in with one seed. LSTMs of 100 units, a learning rate of 0.005,
      dev capped at 1,000 pairs, and an epoch is one pass.
    settings:
      +partner_dev_size: 0
      +amount: sparse
      dataset.dev_size: 1000
      model.hidden_size: 100
      trainer.learning_rate: 0.005
      seed: [1, 2, 3, 4, 5]
    grids:
      - {+corpus: &three [icelandic, slovene_bohoric, german_ridges], +system: *alone}
      - {+corpus: *three, +system: multitask, +partner: [swedish, slovene_gaj]}
      - &large {+corpus: spanish, +amount: full, +system: [lookup, single], trainer.max_epochs: 3, seed: [1, 2]}
      - {<<: *large, +system: multitask, +partner: swedish}
      - {+corpus: early_modern, +system: *alone, seed: 1}
      - {+corpus: early_modern, +system: multitask, +partner: [tweets, learners], seed: 1}

  medium:
    run_seconds: 1000
    note: >-
      Three sparse targets and the smallest of the large ones, with one partner each. The network and the epoch of 50,000
      pairs are the paper's. Dev is capped at 2,000 pairs, and training ends after two checks without a gain.
    settings:
      +partner_dev_size: 0
      +amount: sparse
      dataset.dev_size: 2000
      strategy.epoch_size: 50000
      trainer.patience: 2
      seed: [1, 2, 3]
    grids:
      - {+corpus: *three, +system: [lookup, rewrite]}
      - &sparse_alone  # 50,000 pairs between checks, as in multi-task training
        {+corpus: *three, +system: single, trainer.check_val_every_n_epoch: 10, trainer.max_epochs: 80}
      - &sparse_paired {+corpus: *three, +system: multitask, +partner: swedish, trainer.min_epochs: 1, trainer.max_epochs: 8}
      - &ten_epochs {+corpus: spanish, +amount: full, +system: [lookup, single], trainer.min_epochs: 1, trainer.max_epochs: 10}
      - {<<: *ten_epochs, +system: multitask, +partner: icelandic, strategy.epoch_size: null}
      - {+corpus: early_modern, +system: [lookup, rewrite], seed: 1}
      - {<<: *sparse_alone, +corpus: early_modern, seed: 1}
      - {<<: *sparse_paired, +corpus: early_modern, +partner: [tweets, learners], seed: 1}

  paper:
    run_seconds: 6000
    note: The paper's whole grid. English needs icamet=FOLDER.
    settings:
      +partner_dev_size: 1000000
      +corpus: &corpora [german_anselm, german_ridges, english, spanish, hungarian, icelandic, portuguese,
                         slovene_bohoric, slovene_gaj, swedish]
      +amount: [sparse, full]
      strategy.epoch_size: 50000
      seed: [1, 2, 3]
    grids:
      - {+system: *alone, +amount: full}
      - &ten_passes  # 50,000 pairs between checks, as in multi-task training
        {+system: *alone, +amount: sparse, trainer.check_val_every_n_epoch: 10, trainer.min_epochs: 100,
         trainer.max_epochs: 1000}
      - {+system: multitask, +partner: *corpora}
      - {+corpus: english, +amount: sparse, +system: multitask, +partner: [tweets, learners]}
      - {<<: *ten_passes, +corpus: early_modern}
      - {+corpus: early_modern, +amount: sparse, +system: multitask, +partner: *corpora}
      - {+corpus: early_modern, +amount: sparse, +system: multitask, +partner: [tweets, learners]}

tables:
  - title: "Table 3: accuracy from 5,000 pairs, with the best partner chosen on dev"
    rows: corpus
    columns: [system]
    where: {amount: sparse, corpus: *corpora}
    choose: partner
  - title: "Table 3: accuracy from all pairs, with the best partner chosen on dev"
    rows: corpus
    columns: [system]
    where: {amount: full}
    choose: partner
  - &errors
    title: "Figure 1, sparse: change in errors by target and partner"
    quantity: error change
    rows: corpus
    columns: [partner]
    where: {amount: sparse, system: multitask, corpus: *corpora}
    minus: {system: single}
    heat_map: true
  - <<: *errors
    title: "Figure 1, full: change in errors by target and partner"
    where: {amount: full, system: multitask}
  - title: "Table 4: English with data that is not historical (early_modern, tweets and learners are stand-ins)"
    rows: corpus
    columns: [system, partner]
    where: {amount: sparse, corpus: [english, early_modern]}
