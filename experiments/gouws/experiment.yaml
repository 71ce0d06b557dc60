title: Structural correspondences from synchronous language models (Gouws et al. 2012)
dimensions: [texts, system]
paired_by: [texts]
baseline: {system: zero}

settings:
  task: language_modelling
  model: log_bilinear
  strategy: synchronous
  trainer.min_epochs: 2
  trainer.max_epochs: 2

bundles:
  texts:
    twins: {dataset: twins}
    few_pivots: {dataset: twins}
    english_french: {dataset: english_french}
  system:
    zero: {strategy.beta: 0}
    weak: {strategy.beta: 0.1}
    strong: {strategy.beta: 1}
    zero_curriculum: {strategy.beta: 0, strategy.curriculum: true}
    weak_curriculum: {strategy.beta: 0.1, strategy.curriculum: true}
    strong_curriculum: {strategy.beta: 1, strategy.curriculum: true}
    weak_soft: {strategy.beta: 0.1, strategy.link: soft}
    procrustes: {strategy.link: procrustes}

scales:
  smoke:
    note: Generated data and tiny networks. These figures mean nothing.
    settings:
      dataset.text: {_target_: deeplo.corpora.generated.toy.Toy, sentences: 40}
      dataset.words: 50
      dataset.overlap: 0.1
      model.embedding_size: 4
      trainer.min_epochs: 1
      trainer.max_epochs: 1
      seed: [1, 2]
    grids:
      - +texts: twins
        +system: &all [zero, weak, strong, zero_curriculum, weak_curriculum, strong_curriculum, weak_soft, procrustes]
      - {+texts: few_pivots, +system: [zero, strong]}
      - {+texts: english_french, +system: &bilingual [zero, weak, procrustes], dataset: twins}

  quick:
    run_seconds: 40
    note: >-
      Vectors of 32 dimensions, and three seeds. Twins: 100,000 tokens a side and 1,000 words, of which 100 are pivots,
      or 10 with few_pivots. English and French: about 200,000 tokens and 2,000 words a side.
    settings: &small
      model.embedding_size: 32
      model.window: 3
      trainer.batch_size: 8
      trainer.learning_rate: 0.01
      dataset.dev_size: 100
      seed: [1, 2, 3]
    grids:
      - &twins {+texts: twins, +system: *all, dataset.size: 4000, dataset.words: 1000, dataset.overlap: 0.1}
      - {<<: *twins, +texts: few_pivots, +system: [zero, strong], dataset.overlap: 0.01}
      - &english_french {+texts: english_french, +system: *bilingual, dataset.size: 7500, task.vocabulary_size: 2000}

  paper:
    run_seconds: 130
    note: >-
      The paper's systems, with its 20,000 words and 200 pivots, on all the text that the stand-in has. English and French
      are not in the paper, and are run as at quick.
    settings: {seed: [1, 2, 3]}
    grids:
      - +texts: twins
        +system: [zero, weak, strong, zero_curriculum, weak_curriculum, strong_curriculum]
        task.vocabulary_size: 20000
        task.min_count: 1
      - {<<: [*small, *english_french]}

tables:
  - title: "Figure 2: distance between twins, by per cent of an epoch"
    quantity: twins/twin distance
    rows: step
    columns: [system]
    where: {texts: twins}
    plot: linear
  - title: Distance between random pairs, by per cent of an epoch
    quantity: twins/random distance
    rows: step
    columns: [system]
    where: {texts: twins, system: [weak, weak_curriculum]}
    plot: linear
  - {title: Distance between twins, quantity: twin distance, rows: system, columns: [texts]}
  - {title: Distance between random pairs, quantity: random distance, rows: system, columns: [texts]}
  - {title: How often a word's twin is its nearest neighbour, quantity: twin is nearest, rows: system, columns: [texts]}
  - {title: Test perplexity of the first model, rows: system, columns: [texts]}
  - {title: Pivots, quantity: pivots, rows: system, columns: [texts], where: {system: zero}}
  - {title: Twins measured on, quantity: twins, rows: system, columns: [texts], where: {system: zero}}
  - title: English words and their nearest in French
    shows: Nearest words across the texts
    where: {texts: english_french, system: weak}
