label: Kick
files: [kick/training.zip]
reader: csv
openml: {id: 41162, target: IsBadBuy}
how_to_get: training.zip of Kaggle's "Don't Get Kicked!"

target: IsBadBuy
positive: "1"
missing: ["", "NULL"]
drop: [RefId]
dates: {PurchDate: "%m/%d/%Y"}
categorical:
  [Auction, VehYear, Make, Model, Trim, SubModel, Color, Transmission, WheelTypeID, WheelType,
   Nationality, Size, TopThreeAmericanName, PRIMEUNIT, AUCGUART, BYRNO, VNZIP1, VNST,
   IsOnlineSale]

rows: 72983
columns: 32
positives: 8976
labels_digest: "c5b48a4a3115d18a"

split: authors
authors_split:
  path: prepare_kick/stratified_test_idx.txt
  digest: "8ea5516f7cdbd909"
