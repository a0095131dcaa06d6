repo:
  namespace: choir
  api: v2.0
