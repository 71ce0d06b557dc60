# Your own files
_target_: deeplo.datasets.dataset.Dataset
train: null  # labelled examples: a file, or a list of files. To translate, also two aligned files as [SOURCE,TARGET]. So are dev, test and parallel
dev: null  # examples to stop on and to score
test: null  # examples to score; no learner sees them
unlabelled: null  # raw text, in a file or a list of files; by default the rest of train, without its labels. Rows of train that have no label are added
parallel: null  # real pairs from another domain, trained on beside train; without train, they are train
synthetic: null  # pairs that were back-translated elsewhere, for strategy=back_translation
images: null  # a folder of the pictures that rows name, an array of their features, or a folder of such arrays
target_text: null  # text or a word list in the language of the labels, such as modern spelling
dictionary: null  # pairs of a word of train and its match in the auxiliary text
test_dictionary: null  # more such pairs, only to measure on
lexicon: null  # morphemes and their glosses, for glossing: a LIFT file, a Toolbox dictionary or a table
noisy: null  # a file like train, whose labels are unreliable
gazetteers: null  # a folder with a list of names or keywords for each label; they label the unlabelled text
gazetteer_rules:
  case: null  # capitalized, any or exact, or a map from labels to those
  priority: ${default:}  # which label wins where lists agree
  merge: ${default:}  # neighbouring matches of one label form one span
icons: null  # bliss, mulberry, openmoji, or a table of id, name, synonyms and picture; text is turned into these icons
icon_sequences: ${default:}  # words without an icon stay; pure drops them
feedback: null  # a column of train and unlabelled, or a list of them, with unreliable signals of a text's class
feedback_noise: null  # simulate feedback from the labels, with this share of it wrong
feedback_errors: ${default:}  # or confusable: a wrong class is one of the three most alike
auxiliary: null  # a file for the same task, or a map of names to {task, train, dev, column, size}
related: null  # labels of the same kind from other languages or domains, for strategy=transfer: a file, ud for a sample of 33 treebanks, or a list of these
related_without: ${default:}  # languages to leave out of related=ud; also noncommercial
label_descriptions: null  # a table of classes and what each means, which model=pretrained learns from
language: null  # picks one, where a named dataset has several

near_duplicates: ${default:}  # texts that differ only in case, punctuation, digits or a few words stay on one side of every split; false for exact copies alone
size: null  # the label budget: tokens in tagging, otherwise examples
sample: ${default:}  # or first
folds: null  # cross-validate in this many
dev_size: null  # use only the start of dev; 0 for none of it
train_on_dev: ${default:}  # add dev to the labels, and score test alone
transductive: ${default:}  # let learners read the scored texts, without their labels, as unlabelled text

format: null  # told from the file unless given
encoding: null  # of files without a byte-order mark; UTF-8 unless given
delimiter: null  # of CSV: commas, semicolons, tabs, bars or any character; told from the file unless given
quote: null  # what encloses a cell of CSV or TSV: double, single or none
header: null  # whether a table has a header, or the number of its line
text_column: null  # a header, or a number from 1
label_column: null  # likewise; in CoNLL-U also xpos, feats:Case or misc:NER
group_column: null  # rows with one value here stay on one side of every split; by default a column such as doc_id; false for none
exact_labels: ${default:}  # take classes as typed: bad and BAD are two, and a;b is one
tokenize: ${default:}  # how running text is split: at spaces, or also at punctuation
