data:
  format: text
  path: table.csv
predict: mood
model:
  name: gcn
  hidden: 4
train:
  epochs: 12
