label: Adult
files: [adult/adult.data, adult/adult.test]
reader: uci_adult
embedded: adult.parquet

target: income
positive: ">50K"
missing: ["?"]
numeric: [age, fnlwgt, education_num, capital_gain, capital_loss, hours_per_week]

rows: 48842
columns: 14
positives: 11687

split: seeded  # the authors published no split; `uci` selects UCI's 2/3-1/3 split
uci_train_rows: 32561
