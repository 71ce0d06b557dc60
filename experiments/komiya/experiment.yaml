title: Fine-tuning word embeddings on a small corpus (Komiya and Shinnou 2018)
dimensions: [domain, system]
paired_by: [domain]
baseline: {system: generic}

settings:
  task: language_modelling
  dataset: japanese
  dataset.size: ${sentences}  # the rest of train is the text to tune on
  model: lstm
  model.dropout: 0.2

bundles:
  system:
    ngram: {model: ngram}
    learnt: {}
    news: {embeddings: other_text, embeddings.text: "${news_text}", embeddings.method.dimension: "${dimension}", embeddings.method.min_count: 3}
    generic: &generic {embeddings: other_text, embeddings.text: "${generic_text}", embeddings.method.dimension: "${dimension}", embeddings.method.min_count: 3}
    standard: &standard {<<: *generic, strategy: fine_tuning, strategy.batch_size: 10, strategy.texts: "${sentences}"}
    window_8: {<<: *standard, strategy.window: 8}
    epochs_20: {<<: *standard, strategy.epochs: 20}
    batch_20: {<<: *standard, strategy.batch_size: 20}
    batch_100: &batch_100 {<<: *standard, strategy.batch_size: 100}
    twice_the_text: {<<: *batch_100, strategy.texts: "${twice}"}
    thrice_the_text: {<<: *batch_100, strategy.texts: "${thrice}"}

scales:
  smoke:
    note: Generated data and tiny networks. These figures mean nothing.
    settings:
      dataset: toy
      dataset.sentences: 32
      +news_text: {_target_: deeplo.corpora.generated.toy.Toy, sentences: 20}
      +generic_text: {_target_: deeplo.corpora.generated.toy.Toy, sentences: 20, language: other}
      +sentences: 8
      +twice: 16
      +thrice: 24
      +dimension: 4
      model.hidden_size: 4
      trainer.max_epochs: 1
      seed: [1, 2]
    grids: &grids
      - {+domain: [web, news], +system: &untuned [ngram, learnt, news, generic]}
      - {+domain: news, +system: [standard, window_8, epochs_20, batch_20, batch_100, twice_the_text, thrice_the_text]}

  quick:
    run_seconds: 100
    note: >-
      1,800 sentences to train on and 1,800 to 5,400 to tune on; a vocabulary of 1,500 words, vectors of 100 dimensions,
      an LSTM of 80 units for 4 epochs, and three seeds.
    settings:
      <<: &japanese
        dataset.domain: ${domain}
        +news_text: {_target_: deeplo.corpora.language_modelling.japanese.Japanese, domain: other_news}
        +generic_text: {_target_: deeplo.corpora.language_modelling.japanese.Japanese, domain: not_news}
      seed: [1, 2, 3]
      +sentences: 1800
      +twice: 3600
      +thrice: 5400
      +dimension: 100
      task.vocabulary_size: 1500
      dataset.dev_size: 300
      model.hidden_size: 80
      trainer.learning_rate: 0.01
      trainer.min_epochs: 4
      trainer.max_epochs: 4
    grids: *grids

  paper:
    run_seconds: 1400
    note: The paper's sizes of vectors and its epochs, on as much text as the stand-ins have.
    settings:
      <<: *japanese
      seed: [1, 2, 3, 4, 5]
      +sentences: 6500
      +twice: 13000
      +thrice: 19500
      +dimension: 200
      model.embedding_size: 200
      trainer.learning_rate: 0.002
      trainer.min_epochs: 15
      trainer.max_epochs: 15
    grids: *grids

tables:
  - title: "Tables 2 and 4: test perplexity on each domain"
    rows: system
    columns: [domain]
    where: {system: *untuned}
  - title: "Test perplexity on news after fine-tuning"
    rows: system
    columns: [domain]
    where: {domain: news, system: [generic, standard, window_8, epochs_20, batch_20, batch_100, twice_the_text, thrice_the_text]}
  - title: "Figure 2: dev perplexity on news, by epoch"
    quantity: stop/main
    rows: step
    columns: [system]
    where: {domain: news, system: [learnt, news, generic]}
    plot: linear
  - title: "Table 9 and Figure 3: dev perplexity of each setting, by epoch"
    quantity: stop/main
    rows: step
    columns: [system]
    where: {domain: news, system: [generic, standard, window_8, epochs_20, batch_20, batch_100]}
    plot: linear
  - title: "Table 10 and Figure 4: dev perplexity for each amount of text, by epoch"
    quantity: stop/main
    rows: step
    columns: [system]
    where: {system: [batch_100, twice_the_text, thrice_the_text]}
    plot: linear
  - title: Share of each word's ten nearest neighbours that fine-tuning keeps
    quantity: neighbours kept
    rows: system
    columns: [domain]
    where: {domain: news}
  - {title: Words that fine-tuning adds, quantity: words added, rows: system, columns: [domain], where: {domain: news}}
  - {title: Share of test tokens that are unknown, quantity: unknown_rate, rows: system, columns: [domain], where: {system: ngram}}
