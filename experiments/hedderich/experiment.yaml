title: A noise layer for automatically annotated data (Hedderich and Klakow 2018)
dimensions: [corpus, clean, system, factor]
paired_by: [corpus, clean]
baseline: {system: clean_only}

settings:
  task: ner
  dataset.size: ${clean}
  +conll: null  # the folder that has eng.train, eng.testa and eng.testb
  +spacy: null  # the folder of a spaCy model whose vectors stand in for GloVe's

bundles:
  corpus:
    conll:
      needs: conll
      dataset: conll2003
      dataset.folder: ${conll}
      dataset.places: 0.65  # brings the labeller's F1 on train down to the paper's
      model.casing: false
      trainer.batch_size: 7  # about 100 words
    hausa: {dataset: hausa, embeddings: svd}
    yoruba: {dataset: yoruba, embeddings: svd}
    wikigold: {dataset: wikigold, embeddings: svd}
  english:
    vectors:
      needs: spacy
      embeddings: spacy
      embeddings.path: ${spacy}
      model.casing: true  # unlike GloVe's, its vectors are the same for "Bush" and "bush"
      otherwise: {embeddings: glove, embeddings.corpus: 840B, embeddings.dimension: 300}
  system:
    clean_only: {model: window_bilstm}
    mixing: {model: window_bilstm, strategy: noise_layer, strategy.matrix: none}
    noise_layer: {model: window_bilstm, strategy: noise_layer, strategy.noisy_factor: "${factor}"}
    identity_start: {model: window_bilstm, strategy: noise_layer, strategy.matrix: identity}
    cleaning: {model: window_bilstm, strategy: label_cleaning}
    adaptation: {model: window_bilstm, strategy: noise_adaptation}
    noisy_first: {model: window_bilstm, strategy: noisy_first}
    with_dev: {model: window_bilstm, dataset.train_on_dev: true}
    crf: {model: crf, embeddings: none}
    crf_mixing: {model: crf, embeddings: none, strategy: mixing}
    crf_stacked: {model: crf, embeddings: svd, strategy: noisy_first}
    labeller: {model: gazetteer, embeddings: none, dataset.size: null}

scales:
  smoke:
    note: Generated data and tiny networks. These figures mean nothing.
    settings: {conll: none, seed: 1, +factor: 1}
    grids:
      - &toy
        +corpus: conll
        dataset: toy
        dataset.sentences: 24
        dataset.size: 40
        embeddings: svd
        model.hidden_size: 2
        trainer.max_epochs: 2
        +clean: [407, 2036, 20362]
        +system: &five [clean_only, mixing, noise_layer, identity_start, cleaning]
      - {<<: *toy, +clean: 2036, +system: [adaptation, noisy_first, with_dev, crf]}
      - {<<: *toy, +clean: all, +system: labeller, model: majority, strategy: mixing}
      - {<<: *toy, +clean: 2036, +system: noise_layer, +factor: [5, 50]}
      - {<<: *toy, +corpus: hausa, +clean: 1018, +system: [clean_only, noise_layer]}
      - {<<: *toy, +corpus: [hausa, yoruba], +clean: 1000, +system: &recipes [crf, crf_mixing, crf_stacked]}

  quick:
    run_seconds: 200
    note: >-
      On CoNLL-2003, the paper's network, with the epoch chosen on the first 4,000 tokens of dev. It trains for the paper's
      40 epochs, but for 10 with 20,362 clean tokens and with factors above 1. On the open corpora, LSTMs of 48 units
      for 20 epochs at a learning rate of 0.005. At 407 and 2,036 clean tokens, clean_only, mixing and noise_layer have
      15 seeds and identity_start has ten. The others have five or three.
    settings:
      seed: [1, 2, 3]
      +factor: 1
      dataset.dev_size: 4000
    grids:
      - &scarce {+corpus: conll, +english: vectors, +clean: [407, 2036], +system: *five, seed: [1, 2, 3, 4, 5]}
      - {<<: *scarce, +system: [clean_only, mixing, noise_layer, identity_start], seed: [6, 7, 8, 9, 10]}
      - {<<: *scarce, +system: [clean_only, mixing, noise_layer], seed: [11, 12, 13, 14, 15]}
      - {<<: *scarce, +clean: 1018, +system: clean_only}
      - {<<: *scarce, +clean: 20362, +system: [clean_only, noise_layer], seed: [1, 2, 3], trainer.max_epochs: 10}
      - {<<: *scarce, +clean: 2036, +system: noise_layer, +factor: [5, 30], seed: [1, 2, 3], trainer.max_epochs: 10}
      - {<<: *scarce, +clean: 2036, +system: with_dev, seed: [1, 2, 3]}
      - {+corpus: conll, +clean: [407, 1018, 2036, 20362], +system: crf}
      - +corpus: &open [hausa, yoruba, wikigold]
        +clean: 1018
        +system: [clean_only, mixing, noise_layer]
        model.hidden_size: 48
        trainer.learning_rate: 0.005
        trainer.check_val_every_n_epoch: 2
        trainer.batch_size: 2
        trainer.max_epochs: 20
      - {+corpus: *open, +clean: 1018, +system: crf}
      - &cheap
        +corpus: [hausa, yoruba]
        +clean: 1000
        +system: *recipes
        strategy.noisy_size: 70000
        model.max_iterations: 50
      - &labeller {+corpus: conll, +clean: all, +system: labeller, seed: 1}

  paper:
    run_seconds: 900
    note: The paper's whole grid, on CoNLL-2003 if its folder is given, and on the three open corpora.
    settings: {seed: [1, 2, 3, 4, 5], +factor: 1}
    grids:
      - &conll {+corpus: conll, +english: vectors, +clean: &six [407, 1018, 2036, 4072, 10181, 20362], +system: *five}
      - {<<: *conll, +system: [noisy_first, with_dev]}
      - {<<: *conll, +clean: 2036, +system: adaptation}
      - {<<: *conll, +clean: 2036, +system: noise_layer, +factor: &factors [0.5, 2, 5, 10, 20, 30, 50]}
      - {+corpus: [conll, hausa, yoruba, wikigold], +clean: *six, +system: crf}
      - {+corpus: *open, +clean: *six, +system: [clean_only, mixing, noise_layer, identity_start, cleaning, noisy_first, with_dev]}
      - {+corpus: *open, +clean: 2036, +system: adaptation}
      - {+corpus: *open, +clean: 2036, +system: noise_layer, +factor: *factors}
      - *cheap
      - *labeller

tables:
  - title: "Table 1: the gazetteers on CoNLL-2003 train"
    shows: The noisy labels, scored on the clean data
    where: {system: labeller}
  - title: "Figure 2: F1 on CoNLL-2003 by the number of clean tokens"
    rows: clean
    columns: [system]
    where: {corpus: conll, factor: 1, system: [clean_only, mixing, noise_layer, identity_start, cleaning, crf]}
    plot: log
  - title: Further systems on CoNLL-2003
    rows: clean
    columns: [system]
    where: {corpus: conll, system: [adaptation, noisy_first, with_dev]}
  - title: "Figure 3: F1 by the size of each epoch's noisy sample, at 2,036 clean tokens"
    rows: factor
    columns: [system]
    where: {corpus: conll, clean: 2036, system: noise_layer}
    plot: log
  - title: "Figure 4: the learnt matrix at 2,036 clean tokens, first seed"
    shows: Learnt noise matrix
    where: {corpus: conll, clean: 2036, system: noise_layer, factor: 1}
  - title: F1 on the open corpora, from 1,018 clean tokens
    rows: corpus
    columns: [system]
    where: {corpus: *open, clean: 1018}
  - title: F1 of the cheap recipes, from 1,000 clean tokens
    rows: corpus
    columns: [system]
    where: {clean: 1000}
  - title: Mean F1 on the open corpora by the number of clean tokens
    rows: clean
    columns: [system]
    where: {corpus: *open, clean: *six, factor: 1}
    plot: log
  - title: Mean F1 on the open corpora by the size of each epoch's noisy sample
    rows: factor
    columns: [clean]
    where: {corpus: *open, clean: [1018, 2036], system: noise_layer}
    plot: log
  - title: Hausa's distant labels on 1,018 clean tokens, first seed
    shows: The noisy labels, scored on the clean data
    where: &hausa {corpus: hausa, clean: 1018, system: noise_layer}
  - title: The matrix learnt from them
    shows: Learnt noise matrix
    where: *hausa
