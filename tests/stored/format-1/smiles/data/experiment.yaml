data:
  format: smiles
  path: table.csv
  descriptors: false
  split: part
predict: polarity
model:
  hidden: 4
train:
  epochs: 12
