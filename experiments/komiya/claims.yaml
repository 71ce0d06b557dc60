# Bounds are in perplexity, so below 0 is better.
claims:
  - name: On web text, generic vectors beat news vectors
    runs: {domain: web, system: generic}
    against: {domain: web, system: news}
    below: 0
  - name: On news, generic vectors suffer from domain shift
    runs: {domain: news, system: generic}
    against: {domain: news, system: news}
    above: 0
  - name: Fine-tuning can hurt
    runs: {system: [standard, window_8, epochs_20]}
    against: {domain: news, system: generic}
    above: 0
  - name: Fine-tuning in batches of 100 helps
    runs: {system: batch_100}
    against: {domain: news, system: generic}
    below: 0
  - name: Batch size is the change that helps most
    runs: {system: batch_100}
    against: {system: [window_8, epochs_20]}
    choose: system
    below: 0
  - name: More text helps
    runs: {system: thrice_the_text}
    against: {system: batch_100}
    below: 0
