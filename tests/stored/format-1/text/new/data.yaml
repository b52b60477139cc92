data:
  format: text
  path: table.csv
