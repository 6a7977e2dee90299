label: Click
files: [click/click_prediction_full.csv]
reader: csv
openml: {id: 1219, target: click}
how_to_get: a CSV export of OpenML's dataset 1219

target: click
positive: "1"
numeric: [impression, depth, position]

rows: 399482
columns: 11
positives: 67089

split: authors
authors_split:
  path: prepare_click/stratified_test_idx.txt
  digest: "724b818bc4d59bbc"
