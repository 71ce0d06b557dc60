# How reports speak of techniques and metrics. A technique has a name, a line on what it does, and perhaps a source.
# One that is missing here goes by its option's name and the comment at the top of its config file.
model:
  majority: [the majority baseline, "Gives the commonest label or, in tagging, the commonest for that word."]
  identity: [the copying baseline, Leaves every word as it is.]
  guessing: [guessing, Gives the model's own answers to random examples.]
  crf: [CRF, "Labels each word from its spelling and its neighbours (a conditional random field).", Lafferty et al. 2001]
  hmm: [HMM, Counts which tags follow each other and which words and endings they have (a hidden Markov model)., Brants 2000]
  char_bilstm: [character BiLSTM, "A neural network that reads each word letter by letter, and then the sentence.", Plank et al. 2016]
  window_bilstm: [window BiLSTM, A neural network that reads the word vectors around each word., Hedderich and Klakow 2018]
  highway_lstm: [highway LSTM, A deep neural network that reads the sentence and its predicate., He et al. 2017]
  gazetteer: [name lists, Marks the names that are in your lists.]
  tfidf: [TF-IDF, Learns which words and parts of words point to each label (logistic regression).]
  tfidf_words: [TF-IDF of words, Learns which whole words point to each label.]
  tfidf_characters: [TF-IDF of characters, Learns which runs of letters point to each label.]
  fasttext: [fastText, A small neural network over words and parts of words., Joulin et al. 2017]
  mean_vectors: [averaged vectors, Labels a text from the average of its words' vectors.]
  bilstm_max: [pooled BiLSTM, A neural network that reads a text's word vectors in order., Conneau et al. 2017]
  pretrained: [pretrained encoder, Starts from a large model that has already read much text in many languages.]
  pretrained_english: [English pretrained encoder, Starts from a large model that has already read much English.]
  lookup: [look-up, Repeats the commonest answer for each word that it has seen.]
  glosser: [the glosser, "Builds each word from known morphemes, and chooses its gloss by context and translation."]
  word_glosses: [each word's commonest gloss, "Repeats a known word's most frequent gloss, and leaves others unknown."]
  rewrite: [rewrite rules, "Looks up known words, and changes the letters of others by learnt rules."]
  seq2seq: [encoder-decoder, A neural network that writes its answer letter by letter., Bahdanau et al. 2015]
  nmt: [neural translation, A neural network that writes the translation word by word., Bahdanau et al. 2015]
  phrase_based: [phrase-based translation, Pieces its answer together from fragments of the examples., Koehn et al. 2003]
  ngram: [n-gram model, Counts which words follow each other., Chen and Goodman 1999]
  lstm: [LSTM, A neural network that predicts the next word from those before it.]
  log_bilinear: [log-bilinear model, Predicts the next word from the vectors of the last few., Mnih and Hinton 2007]
embeddings:
  svd: [SVD word vectors, Learns from your unlabelled text which words are used alike., Levy et al. 2015]
  lsa: [LSA word vectors, Learns from your unlabelled text which words share a topic., Deerwester et al. 1990]
  word2vec: [word2vec vectors, "Learns from your unlabelled text which words are used alike, with a small network.", Mikolov et al. 2013]
  encoder: [an encoder's word vectors, Takes what a pretrained model knows of each word.]
  glove: [GloVe vectors, Uses English word vectors that were learnt from a large corpus., Pennington et al. 2014]
  file: [your word vectors, Uses the word vectors in the file that you gave.]
strategy:
  self_training: [self-training, Learns again from its own surest labels for the unlabelled text., Yarowsky 1995]
  co_training: [co-training, Two models label the unlabelled text for each other., Blum and Mitchell 1998]
  main_eval: [checked self-training, A second model picks which of the first one's labels to learn from., Liu et al. 2018]
  multitask: [multi-task learning, Learns another task at the same time., Caruana 1997]
  transfer: [transfer, Also learns from the labels of related languages or domains.]
  adapt_encoder: [encoder adaptation, Lets the pretrained model read your unlabelled text first.]
  mixing: [noisy labels mixed in, Learns from your labels and the noisy ones together.]
  noisy_first: [noisy labels first, "Learns from the noisy labels, and then from yours."]
  noise_layer: [a noise layer, Learns from the noisy labels while allowing for their typical errors., Hedderich and Klakow 2018]
  noise_adaptation: [noise adaptation, "Learns from the noisy labels alone, allowing for their typical errors."]
  label_cleaning: [label cleaning, "Learns to correct the noisy labels, and then learns from them.", Veit et al. 2017]
  fine_tuning: [vector fine-tuning, Adjusts the word vectors to your text., Komiya and Shinnou 2018]
  cca: [CCA adaptation, Blends the word vectors with ones that are learnt from your text., Sarma et al. 2018]
  concatenate: [added vectors, Puts vectors that are learnt from your text beside the given ones.]
  back_translation: [back-translation, Makes more examples by translating text backwards., Sennrich et al. 2016]
  active: [active learning, Asks for the labels that the model is least sure of., Lewis and Gale 1994]
metrics:
  accuracy: [accuracy, the share of answers that are right]
  macro_f1: [macro F1, "a score from 0 to 1 in which every label counts equally, and both misses and false alarms count against it"]
  f1: [F1, a score from 0 to 1 that falls with both misses and false alarms]
  bleu: [BLEU, "how closely the wording matches a reference translation, from 0 to 100"]
  perplexity: [perplexity, among how many words the model hesitates; lower is better]
  cross_entropy: [cross-entropy, how surprised the model is by the right answer; lower is better]
  squared_error: [squared error, the mean squared distance from the right number; lower is better]
  mean_reciprocal_rank: [mean reciprocal rank, "1 if the right answer is suggested first, a half if second, and so on"]
  las: [LAS, the share of words with the right head and relation]
  overall: [overall score, the mean of the scores of all layers]
  word_accuracy: [word accuracy, the share of words whose whole gloss is right]
  morpheme_accuracy: [morpheme accuracy, the share of morphemes whose gloss is right]
references:
  Bahdanau et al. 2015: "Bahdanau, D., Cho, K. and Bengio, Y. (2015). Neural machine translation by jointly learning to align and translate. ICLR."
  Blum and Mitchell 1998: "Blum, A. and Mitchell, T. (1998). Combining labeled and unlabeled data with co-training. COLT."
  Brants 2000: "Brants, T. (2000). TnT: a statistical part-of-speech tagger. ANLP."
  Bucilua et al. 2006: "Bucilua, C., Caruana, R. and Niculescu-Mizil, A. (2006). Model compression. KDD."
  Caruana 1997: "Caruana, R. (1997). Multitask learning. Machine Learning 28."
  Chen and Goodman 1999: "Chen, S. F. and Goodman, J. (1999). An empirical study of smoothing techniques for language modeling. Computer Speech and Language 13."
  Conneau et al. 2017: "Conneau, A., Kiela, D., Schwenk, H., Barrault, L. and Bordes, A. (2017). Supervised learning of universal sentence representations from natural language inference data. EMNLP."
  Deerwester et al. 1990: "Deerwester, S., Dumais, S. T., Furnas, G. W., Landauer, T. K. and Harshman, R. (1990). Indexing by latent semantic analysis. Journal of the American Society for Information Science 41."
  Efron and Tibshirani 1993: "Efron, B. and Tibshirani, R. J. (1993). An Introduction to the Bootstrap. Chapman and Hall."
  He et al. 2017: "He, L., Lee, K., Lewis, M. and Zettlemoyer, L. (2017). Deep semantic role labeling: what works and what's next. ACL."
  Hedderich and Klakow 2018: "Hedderich, M. A. and Klakow, D. (2018). Training a neural network in a low-resource setting on automatically annotated noisy data. Workshop on Deep Learning Approaches for Low-Resource NLP."
  Holm 1979: "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics 6."
  Joulin et al. 2017: "Joulin, A., Grave, E., Bojanowski, P. and Mikolov, T. (2017). Bag of tricks for efficient text classification. EACL."
  Koehn et al. 2003: "Koehn, P., Och, F. J. and Marcu, D. (2003). Statistical phrase-based translation. HLT-NAACL."
  Komiya and Shinnou 2018: "Komiya, K. and Shinnou, H. (2018). Investigating effective parameters for fine-tuning of word embeddings using only a small corpus. Workshop on Deep Learning Approaches for Low-Resource NLP."
  Lafferty et al. 2001: "Lafferty, J., McCallum, A. and Pereira, F. (2001). Conditional random fields: probabilistic models for segmenting and labeling sequence data. ICML."
  Levy et al. 2015: "Levy, O., Goldberg, Y. and Dagan, I. (2015). Improving distributional similarity with lessons learned from word embeddings. Transactions of the ACL 3."
  Lewis and Gale 1994: "Lewis, D. D. and Gale, W. A. (1994). A sequential algorithm for training text classifiers. SIGIR."
  Liu et al. 2018: "Liu, M., Wen, M., Kopru, S., Liu, X. and Lu, A. (2018). Semi-supervised learning with auxiliary evaluation component for large scale e-commerce text classification. Workshop on Deep Learning Approaches for Low-Resource NLP."
  Mikolov et al. 2013: "Mikolov, T., Sutskever, I., Chen, K., Corrado, G. and Dean, J. (2013). Distributed representations of words and phrases and their compositionality. NIPS."
  Mnih and Hinton 2007: "Mnih, A. and Hinton, G. (2007). Three new graphical models for statistical language modelling. ICML."
  Nadeau and Bengio 2003: "Nadeau, C. and Bengio, Y. (2003). Inference for the generalization error. Machine Learning 52."
  Pennington et al. 2014: "Pennington, J., Socher, R. and Manning, C. D. (2014). GloVe: global vectors for word representation. EMNLP."
  Plank et al. 2016: "Plank, B., Søgaard, A. and Goldberg, Y. (2016). Multilingual part-of-speech tagging with bidirectional long short-term memory models and auxiliary loss. ACL."
  Sarma et al. 2018: "Sarma, P. K., Liang, Y. and Sethares, W. A. (2018). Domain adapted word embeddings for improved sentiment classification. Workshop on Deep Learning Approaches for Low-Resource NLP."
  Sennrich et al. 2016: "Sennrich, R., Haddow, B. and Birch, A. (2016). Improving neural machine translation models with monolingual data. ACL."
  Tsamardinos et al. 2018: "Tsamardinos, I., Greasidou, E. and Borboudakis, G. (2018). Bootstrapping the out-of-sample predictions for efficient and accurate cross-validation. Machine Learning 107."
  Veit et al. 2017: "Veit, A., Alldrin, N., Chechik, G., Krasin, I., Gupta, A. and Belongie, S. (2017). Learning from noisy large-scale datasets with minimal supervision. CVPR."
  Yarowsky 1995: "Yarowsky, D. (1995). Unsupervised word sense disambiguation rivaling supervised methods. ACL."
