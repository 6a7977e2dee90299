label: Epsilon
files: [epsilon/epsilon_normalized.bz2]
reader: libsvm
openml: {id: 45575}
how_to_get: epsilon_normalized.bz2 of the LIBSVM data collection

target: label
positive: "1"
head: 400000  # OpenML's copy has 100,000 additional rows

rows: 400000
columns: 2000

searchable: false  # the paper tuned only its tree count
