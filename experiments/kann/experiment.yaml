title: Character-level supervision for low-resource POS tagging (Kann et al. 2018)
dimensions: [dataset.language, system, examples]
paired_by: [dataset.language]
baseline: {system: single}

settings:
  task: pos
  dataset: ud
  dataset.size: 478
  dataset.sample: first

bundles:
  system:
    hmm: {model: hmm}
    crf: {model: crf}
    single: &tagger {model: char_bilstm, model.dropout_by_count: true, model.short_embeddings: true}
    single_no_dev: {<<: *tagger, dataset.dev_size: 0}
    single_default: {model: char_bilstm}
    log_frequency: {<<: *tagger, strategy: multitask, strategy.from_text: log_frequency, strategy.mixing: equal}
    lemmatization: &with_lemmas
      <<: *tagger
      strategy: multitask
      dataset.auxiliary.lemmas.task: normalization
      dataset.auxiliary.lemmas.dataset: {_target_: deeplo.corpora.normalization.sigmorphon.Sigmorphon, language: "${dataset.language}", examples: "${examples}"}
    autoencoding: {<<: *with_lemmas, strategy.from_text: autoencoding, strategy.text_source: lemmas}
    random_strings: {<<: *with_lemmas, strategy.from_text: random_strings, strategy.text_source: lemmas}

scales:
  smoke:
    note: Generated data and tiny networks. These figures mean nothing.
    settings:
      dataset: toy
      dataset.language: toy
      dataset.sentences: 24
      dataset.size: 40
      model.hidden_size: 4
      model.char_size: 4
      trainer.max_epochs: 1
      seed: [1, 2]
    grids:
      - +system: &baselines [hmm, crf, single, single_no_dev, single_default, log_frequency]
      - +system: &supervised [lemmatization, autoencoding, random_strings]
        +examples: [100, 10000]
        dataset.auxiliary.lemmas.dataset: {_target_: deeplo.corpora.generated.toy.Toy, sentences: 4}

  quick:
    run_seconds: 50
    note: >-
      The eight languages whose train files are small, with dev capped at 1,000 tokens. Six seeds, but two for the
      other variants of the plain tagger. With 1,000 and 10,000 auxiliary examples: two languages, five seeds, and
      larger auxiliary batches.
    settings:
      dataset.language: [estonian, hungarian, irish, latin, latvian, lithuanian, turkish, ukrainian]
      dataset.dev_size: 1000
      seed: [1, 2, 3, 4, 5, 6]
    grids:
      - +system: [hmm, crf, single]
      - {+system: [single_no_dev, single_default, log_frequency], seed: [1, 2]}
      - +system: *supervised
        +examples: 100
      - &two_languages
        dataset.language: [irish, hungarian]
        seed: [1, 2, 3, 4, 5]
        +system: *supervised
        +examples: 1000
        trainer.min_epochs: 30
        strategy.auxiliary_batch_size: 32
      - <<: *two_languages
        +examples: 10000
        trainer.min_epochs: 20
        strategy.auxiliary_batch_size: 100

  languages:
    run_seconds: 25
    note: >-
      All 34 languages with one seed, 100 auxiliary examples, and dev capped at 1,000 tokens. For the 26 that quick lacks,
      the 478 tokens are stand-ins from outside the train file.
    settings:
      dataset.language: &all [arabic, basque, bulgarian, catalan, czech, danish, dutch, english, estonian, finnish, french,
                              german, hebrew, hindi, hungarian, irish, italian, latin, latvian, lithuanian, nbokmaal,
                              nnynorsk, persian, polish, portuguese, romanian, russian, slovak, slovene, spanish, swedish,
                              turkish, ukrainian, urdu]
      dataset.dev_size: 1000
      seed: 1
    grids:
      - +system: [crf, single]
      - {+system: *supervised, +examples: 100}

  paper:
    run_seconds: 170
    note: The paper's whole grid. With dataset.stand_in=true it needs no large downloads.
    settings:
      dataset.language: *all
      dataset.stand_in: false
      seed: [1, 2, 3, 4, 5]
    grids:
      - +system: *baselines
      - {+system: *supervised, +examples: 100}
      - {+system: *supervised, +examples: 1000, trainer.min_epochs: 30}
      - {+system: *supervised, +examples: 10000, trainer.min_epochs: 20}

tables:
  - title: "Table 1: accuracy of the baselines"
    rows: dataset.language
    columns: [system]
    where: {system: *baselines}
  - title: "Table 1: accuracy with 100 auxiliary examples"
    rows: dataset.language
    columns: [system]
    where: {system: *supervised, examples: 100}
  - title: "Table 1: accuracy with more auxiliary examples"
    rows: dataset.language
    columns: [examples, system]
    where: {system: *supervised, examples: [1000, 10000]}
  - title: "Table 2: F1 for each tag, less that of the single-task tagger"
    quantity: label f1
    rows: label
    columns: [examples, system]
    where: {system: *supervised}
    minus: {system: single}
  - title: "Table 3: mean distance between character embeddings"
    quantity: mean character distance
    rows: system
    columns: [examples]
  - title: "Table 4: least distance between character embeddings"
    quantity: least character distance
    rows: system
    columns: [examples]
