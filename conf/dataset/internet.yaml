label: Internet
files: [internet/kdd_internet_usage.csv]
reader: csv
openml: {id: 981, target: Who_Pays_for_Access_Work}
how_to_get: a CSV export of OpenML's dataset 981

target: Who_Pays_for_Access_Work
positive: "1"
missing: ["?"]  # "NA" is a category, not a missing value
drop: [Willingness_to_Pay_Fees, Years_on_Internet, who]
categorical:
  [Actual_Time, Age, Community_Building, Country, Disability_Cognitive, Education_Attainment,
   Falsification_of_Information, Gender, Household_Income, Major_Geographical_Location,
   Major_Occupation, Marital_Status, Most_Import_Issue_Facing_the_Internet,
   Primary_Computing_Platform, Primary_Language, Primary_Place_of_WWW_Access, Race,
   Registered_to_Vote, Sexual_Preference, Web_Ordering, Web_Page_Creation]

rows: 10108
columns: 68
positives: 2715
labels_digest: "9289ae8a2a080d65"

split: authors
authors_split:
  path: prepare_internet/stratified_test_idx.txt
  digest: "1598f87681749ad7"
