# Bounds are in perplexity, so below 0 is better.
claims:
  - name: On news, generic vectors suffer from domain shift
    source: Table 4
    paper: 2.66
    untestable: &small_table
      quick: &reason The claim is about vectors from 25.8 billion words. Ours come from 826,000, no more than the news vectors have.
      paper: *reason
    runs: {domain: news, system: generic}
    against: {domain: news, system: news}
    above: 0
  - name: On web text, generic vectors beat news vectors
    source: Table 2
    paper: -6.04
    untestable: *small_table
    runs: {domain: web, system: generic}
    against: {domain: web, system: news}
    below: 0
  - name: Fine-tuning can hurt
    source: Table 9
    paper: 1.35
    untestable: *small_table
    runs: {system: [standard, window_8, epochs_20]}
    against: {domain: news, system: generic}
    above: 0
  - name: Fine-tuning in batches of 100 helps
    source: Table 9
    paper: -1.2
    untestable: *small_table
    runs: {system: batch_100}
    against: {domain: news, system: generic}
    below: 0
  - name: Batch size is the change that helps most
    source: Section 7
    paper: -1.94
    untestable: *small_table
    runs: {system: batch_100}
    against: {system: [window_8, epochs_20]}
    choose: system
    below: 0
  - name: More text helps
    source: Table 10
    paper: -1.62
    untestable: *small_table
    runs: {system: thrice_the_text}
    against: {system: batch_100}
    below: 0
