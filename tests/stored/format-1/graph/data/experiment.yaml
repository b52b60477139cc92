data:
  nodes:
    paper:
      path: paper.csv
  edges:
    cites:
      path: cites.csv
      symmetric: true
predict:
- topic
model:
  name: gcn
  hidden: 4
rules:
- 'homophily: cites(X, Y) & topic(X, C) -> topic(Y, C).'
- 'withdrawn [hard]: retracted(X) -> topic(X, speech).'
train:
  epochs: 12
