data:
  format: smiles
  path: table.csv
  descriptors: false
  split: part
