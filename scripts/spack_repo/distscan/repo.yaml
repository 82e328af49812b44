repo:
  namespace: distscan
  api: v2.0
