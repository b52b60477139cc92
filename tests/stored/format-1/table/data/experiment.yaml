data:
  nodes:
    loan:
      path: loan.csv
      id: id
      missing:
      - -1
  edges: {}
predict:
- repaid
- grade
- limit
model:
  hidden: 4
train:
  epochs: 12
