label: Amazon
files: [amazon/train.csv]
reader: csv
openml: {id: 4135, target: target}
how_to_get: train.csv of Kaggle's "Amazon.com - Employee Access Challenge"

target: ACTION
positive: "1"
numeric: []

rows: 32769
columns: 9
positives: 30872
labels_digest: "e262f580c96600de"

split: authors
authors_split:
  path: prepare_amazon/stratified_test_idx.txt
  digest: "b170a209279a7682"
