# The first 10% of Click's rows. It is a separate dataset: the paper has no results for it.
label: Click (small)
files: [click/click_prediction.csv]
reader: csv
openml: {id: 1220, target: click}
how_to_get: a CSV export of OpenML's dataset 1220
stands_in_for: click

target: click
positive: "1"
numeric: [impression, depth, position]
head: 39948

rows: 39948
columns: 11
positives: 6728
labels_digest: "0e4a8580a9289f0c"

split: authors
authors_split:
  name: click
  path: prepare_click/stratified_test_idx.txt
  digest: "724b818bc4d59bbc"
