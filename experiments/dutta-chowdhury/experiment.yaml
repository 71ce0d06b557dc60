title: Multimodal translation from synthetic data (Dutta Chowdhury et al. 2018)
dimensions: [corpus, system]
paired_by: [corpus]
baseline: {system: nmt_text}

settings:
  task: translation
  task.lowercase: true
  +flickr30k: null  # the folder of your copy; see the page

bundles:
  corpus:
    visual_genome: {dataset: hindi_visual_genome}
    flickr30k: {needs: flickr30k, dataset: flickr30k, dataset.folder: "${flickr30k}"}
    toy: {dataset: toy_captions, dataset.sentences: 24}
  system:
    pbsmt_out: {dataset.training: general, model: phrase_based}
    pbsmt_in: &synthetic {dataset.training: monolingual, strategy: back_translation, strategy.real: false, model: phrase_based}
    nmt_text: &network
      <<: *synthetic
      model: nmt
      model.embedding_size: ${embedding_size}
      model.hidden_size: ${hidden_size}
      model.vocabulary_size: ${vocabulary_size}
      model.dropout: ${dropout}
    img_d: {<<: *network, model: img_d}
    img_e: {<<: *network, model: img_e}
    img_d_shuffled: {<<: *network, model: img_d, strategy.inner: shuffled_images}
    pbsmt_real: {dataset.training: real, model: phrase_based}
    nmt_real:
      dataset.training: real
      model: nmt
      model.embedding_size: ${embedding_size}
      model.hidden_size: ${hidden_size}
      model.vocabulary_size: ${vocabulary_size}
      model.dropout: ${dropout}

scales:
  smoke:
    note: Generated data and tiny networks. These figures mean nothing.
    settings:
      +corpus: toy
      +embedding_size: 4
      +hidden_size: 4
      +vocabulary_size: 50
      +dropout: 0.3
      trainer.max_epochs: 1
      seed: [1, 2]
    grids:
      - +system: &all [pbsmt_out, pbsmt_in, nmt_text, img_d, img_e, img_d_shuffled, pbsmt_real, nmt_real]

  quick:
    run_seconds: 200
    note: Networks of 96 units with 2,500 words for each language, trained for 3 epochs, and three seeds.
    settings:
      +embedding_size: 96
      +hidden_size: 96
      +vocabulary_size: 2500
      +dropout: 0.2
      trainer.batch_size: 128
      trainer.learning_rate: 0.005
      trainer.max_epochs: 3
      seed: [1, 2, 3]
    grids: &grids
      - {+corpus: visual_genome, +system: *all}
      - {+corpus: flickr30k, +system: [pbsmt_out, pbsmt_in, nmt_text, img_d, img_e, img_d_shuffled]}

  paper:
    run_seconds: 25000
    note: The paper's sizes and schedule.
    settings:
      +embedding_size: 620
      +hidden_size: 1024
      +vocabulary_size: 30000
      +dropout: 0.3
      trainer.batch_size: 40
      trainer.learning_rate: 0.002
      trainer.min_epochs: 25
      trainer.max_epochs: 25
      seed: [1, 2, 3, 4, 5]
    grids: *grids

tables:
  - {title: "Table 5: test BLEU", rows: system, columns: [corpus]}
  - {title: "Table 5: METEOR, from exact and stem matches alone", quantity: meteor_exact_stem, rows: system, columns: [corpus]}
  - {title: chrF, quantity: chrf, rows: system, columns: [corpus]}
  - {title: BLEU on the test captions whose English is not among the training captions, quantity: unseen_bleu, rows: system, columns: [corpus]}
  - title: Dev BLEU of the networks on synthetic Hindi, by epoch
    quantity: stop/main
    rows: step
    columns: [system]
    where: {system: [nmt_text, img_d, img_e, img_d_shuffled]}
    plot: linear
