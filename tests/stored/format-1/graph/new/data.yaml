data:
  nodes:
    paper:
      path: paper.csv
  edges:
    cites:
      path: cites.csv
      symmetric: true
