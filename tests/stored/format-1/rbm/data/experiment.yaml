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
  name: rbm
  hidden: 3
  bins: 3
  strength: 2
rules:
- 'covered: income > 0.5 * debt + 10 -> repaid.'
train:
  epochs: 12
