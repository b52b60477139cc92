data:
  nodes:
    loan:
      path: loan.csv
      id: id
      missing:
      - -1
  edges: {}
