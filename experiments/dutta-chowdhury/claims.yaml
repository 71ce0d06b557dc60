claims:
  - name: Synthetic in-domain data beats general data, in BLEU
    runs: {system: pbsmt_in}
    against: {system: pbsmt_out}
    above: 0
  - name: Synthetic in-domain data beats general data, in chrF  # added once the first seed's scores were known
    runs: {system: pbsmt_in}
    against: {system: pbsmt_out}
    above: 0
    quantity: chrf
  - name: Neural beats phrase-based, in BLEU
    runs: {system: nmt_text}
    against: {system: pbsmt_in}
    above: 0
  - name: Images help
    runs: {system: [img_d, img_e]}
    against: {system: nmt_text}
    above: 0
  - name: IMG_D beats IMG_E
    runs: {system: img_d}
    against: {system: img_e}
    above: 0
  - name: These IMG_D networks beat these text-only ones, by the paper's test
    runs: {system: img_d}
    against: {system: nmt_text}
    above: 0
    test: randomisation
  - name: The right images beat shuffled ones
    runs: {system: img_d}
    against: {system: img_d_shuffled}
    above: 0
  - name: Images change BLEU by less than two points
    runs: {system: [img_d, img_e]}
    against: {system: nmt_text}
    above: -2
    below: 2
  - name: With real Hindi, the phrase-based model passes 25
    runs: {system: pbsmt_real}
    above: 25
  - name: With real Hindi, the neural model passes 25
    runs: {system: nmt_real}
    above: 25
